#include "daemon/methods/context.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "control/controllers/controller_table.h"
#include "daemon/service/error_codes.h"

namespace motord {
namespace {

void run_or_fail(const api::Call& call, const std::function<void()>& task) {
  try {
    task();
  } catch (const api::Error& error) {
    call.fail(error);
  } catch (const std::exception& error) {
    call.fail({api::kInternalError, error.what()});
  }
}

}  // namespace

api::Field expiry_field() {
  return {.name = "expires_uptime_s", .help = "Refuse it once `status.uptime_s` has passed this"};
}

api::Field timeout_field(const char* help) {
  return {.name = "timeout_s", .help = help, .min = 0.01, .max = 30 * 86'400};
}

std::optional<double> timeout_of(const api::Call& call) {
  if (!call.params().contains("timeout_s")) return std::nullopt;
  return call.params().at("timeout_s").get<double>();
}

void MethodContext::when_settled(const api::Call& call, std::function<void()> then) const {
  channel.when_settled([call, then = std::move(then)](bool settled) {
    if (settled) {
      run_or_fail(call, then);
    } else {
      call.fail({api::kInternalError, "the control thread does not answer; restart motord"});
    }
  });
}

void MethodContext::answer_from_worker(const api::Call& call, std::function<Json()> job) const {
  worker.submit([call, job = std::move(job)] { run_or_fail(call, [&] { call.reply(job()); }); });
}

void MethodContext::when_not_tuning(const api::Call& call, std::function<void()> then) const {
  when_settled(call, [this, then = std::move(then)] {
    if (channel.latest().state == State::kTuning) {
      throw api::Error(kMotorBusy, "an autotune is under way; wait for it, or stop it");
    }
    then();
  });
}

void MethodContext::when_able_to_move(const api::Call& call, std::function<void()> start) const {
  auto checked_start = [this, call, start = std::move(start)] {
    if (const double late_s =
            channel.uptime_s() - call.params().value("expires_uptime_s", HUGE_VAL);
        late_s > 0) {
      throw api::Error(
          kMotorBusy,
          fmt::format(
              "the command arrived {:.3f} s after it had expired, so it was not carried out",
              late_s));
    }
    const Report& report = channel.latest();
    if (report.state == State::kFault) {
      throw api::Error(kMotorFaulted,
                       fmt::format("the motor is in fault {}. {} Then clear the fault.",
                                   describe(report.fault).code, historian.explain(report.fault)));
    }
    start();
    commanding_session = call.session().id();
  };
  channel.drain();
  const State state = channel.latest().state;
  // Otherwise a fault.clear, a stop or an autotune may be on its way, and must be waited for.
  if ((state == State::kIdle || state == State::kRunning) && !channel.has_unapplied_autotune()) {
    checked_start();
  } else {
    when_not_tuning(call, std::move(checked_start));
  }
}

void MethodContext::change_settings(const Json& changes) const {
  const Settings next = settings.preview(changes);
  const Report& report = channel.latest();
  const bool unbounded =
      report.profile.playing || report.target_rev || report.state == State::kTuning;
  if (next.max_setpoint_rpm < settings.current().max_setpoint_rpm &&
      (unbounded || std::abs(report.sample.setpoint_rpm) > next.max_setpoint_rpm)) {
    throw api::Error(kMotorBusy,
                     "the motor's command may exceed that safety.max_setpoint_rpm; stop it first");
  }
  command::Configure configure{live_config(next)};
  // The PID may have taken over since, and other changes must not undo that.
  if (changes.contains("control.controller"))
    configure.controller = control::controller_index(next.controller);
  if (configure.controller &&
      (channel.latest().state == State::kTuning || channel.has_unapplied_autotune())) {
    throw api::Error(kMotorBusy, "the controller cannot change during an autotune");
  }
  channel.send({.command = configure, .sim = next.sim});
  settings.change(changes);
}

}  // namespace motord
