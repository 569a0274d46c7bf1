#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/waiting.h"
#include "cli/output/terminal.h"
#include "control/controllers/controller_table.h"

namespace motord::cli {
namespace {

using namespace std::chrono_literals;

struct HoldOptions {
  double level = 0;
  std::optional<double> timeout_s;
  std::optional<double> max_rpm;
  bool wait = false;

  [[nodiscard]] Json params(const char* name) const {
    // JSON would turn them into null, and the daemon's complaint would be about that.
    if (!std::isfinite(level + timeout_s.value_or(0)))
      throw api::BadInput(fmt::format("{} and its timeout must be finite numbers", name));
    Json params{{name, level}};
    if (timeout_s) params["timeout_s"] = *timeout_s;
    return params;
  }
};

ExitStatus hold_speed(Invocation& invocation, const HoldOptions& options) {
  const Json params = options.params("rpm");
  invocation.report(invocation.daemon().call("speed.set", params),
                    fmt::format("running at {:g} rpm {}", options.level,
                                options.timeout_s ? fmt::format("for {:g} s", *options.timeout_s)
                                                  : "until `motorctl stop`"));
  return ExitStatus::kDone;
}

ExitStatus hold_duty(Invocation& invocation, const HoldOptions& options) {
  const Json params = options.params("duty");
  api::Client& daemon = invocation.daemon();
  if (options.timeout_s) {
    invocation.report(daemon.call("duty.set", params),
                      fmt::format("duty {:g} for {:g} s", options.level, *options.timeout_s));
    return ExitStatus::kDone;
  }
  if (interrupted_within(0ms)) return ExitStatus::kFailed;
  invocation.report(daemon.call("duty.set", params),
                    fmt::format("duty {:g} until Ctrl-C", options.level));
  while (!interrupted_within(200ms)) {
    const bool renewed = daemon.call("timeout.renew").at("renewed");
    const Json status = daemon.call("status");
    Invocation::require_no_fault(status);
    if (!renewed) throw std::runtime_error("the motor was stopped or given another command");
    show_progress(fmt::format("{:.2f} rpm", status.at("speed_rpm").get<double>()));
  }
  end_progress();
  daemon.call("stop");
  return ExitStatus::kDone;
}

ExitStatus move_to(Invocation& invocation, const HoldOptions& options) {
  Json params = options.params("rev");
  if (options.max_rpm) params["max_rpm"] = *options.max_rpm;
  Json result = invocation.daemon().call("position.set", params);
  if (options.wait) {
    const Json target_rev = result.at("target_rev");
    result = follow_motor(invocation.daemon(), [&](const Json& status) {
      if (status.at("target_rev") != target_rev || target_rev.is_null())
        throw std::runtime_error("the motor was stopped or given another command");
      show_progress(fmt::format("{:.4f} rev", status.at("position_rev").get<double>()));
      return status.at("on_target") == true;
    });
  }
  invocation.report(result, fmt::format("{} {:g} rev, and holding it until `motorctl stop`",
                                        options.wait ? "at" : "moving to", options.level));
  return ExitStatus::kDone;
}

ExitStatus change_state(Invocation& invocation, const char* method) {
  const Json result = invocation.daemon().call(method);
  const bool faulted = result.at("state") == "fault";
  invocation.report(result, faulted ? "the drive is off, and the motor is still in fault" : "idle");
  return ExitStatus::kDone;
}

ExitStatus choose_controller(Invocation& invocation, const std::optional<std::string>& name) {
  api::Client& daemon = invocation.daemon();
  const Json controller =
      (name ? daemon.call("controller.set", {{"name", *name}}) : daemon.call("status"))
          .at("controller");
  invocation.report({{"controller", controller}}, controller.get<std::string>());
  return ExitStatus::kDone;
}

}  // namespace

void add_drive_commands(Command& root) {
  const auto hold = std::make_shared<HoldOptions>();
  root.add("speed", "Run at a speed; it holds after motorctl has ended")
      .take("RPM", &hold->level, "At the output shaft; negative reverses")
      .take("--timeout S", &hold->timeout_s, "Go idle after this many seconds")
      .example("motorctl speed -25 --timeout 10")
      .runs([hold](Invocation& invocation) { return hold_speed(invocation, *hold); });
  root.add("duty", "Drive in open loop until Ctrl-C")
      .take("DUTY", &hold->level, "From -1 to 1")
      .take("--timeout S", &hold->timeout_s, "Return at once, and go idle after this many seconds")
      .example("motorctl duty 0.3")
      .runs([hold](Invocation& invocation) { return hold_duty(invocation, *hold); });
  root.add("position", "Move to a position and hold it")
      .take("REV", &hold->level, "Turns of the output from where motord started")
      .take("--max-rpm RPM", &hold->max_rpm, "The move's top speed")
      .take("--timeout S", &hold->timeout_s, "Go idle after this many seconds")
      .take("--wait", &hold->wait, "Return only when the shaft is there")
      .example("motorctl position 2.5 --wait")
      .runs([hold](Invocation& invocation) { return move_to(invocation, *hold); });
  root.add("stop", "Cut the drive at once").runs([](Invocation& invocation) {
    return change_state(invocation, "stop");
  });
  root.add("clear", "Clear a fault").runs([](Invocation& invocation) {
    return change_state(invocation, "fault.clear");
  });

  const auto name = std::make_shared<std::optional<std::string>>();
  root.add("controller", "Show the controller, or switch to another without a jolt")
      .take("NAME", name.get(),
            fmt::format("One of {}", fmt::join(control::controller_names(), ", ")))
      .runs([name](Invocation& invocation) { return choose_controller(invocation, *name); });
}

}  // namespace motord::cli
