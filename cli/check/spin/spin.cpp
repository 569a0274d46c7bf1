#include "cli/check/spin/spin.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/invocation.h"
#include "cli/live/waiting.h"
#include "cli/output/terminal.h"
#include "daemon/service/error_codes.h"
#include "daemon/settings/setting_values.h"

namespace motord::cli {
namespace {

// A nudge ends before the supervisor would call a stall or a reversal a fault, even if motorctl
// dies, so miswiring gets a diagnosis and no latched fault.
constexpr std::chrono::milliseconds kSpinSlice{200};
constexpr double kNudgeTimeoutS = 0.4;
constexpr double kSpinTimeoutS = 1;
constexpr double kSpinDutyStep = 0.1;
// Enough for a bridge that coasts, which gives almost no torque below a half.
constexpr double kStrongestNudge = 0.7;

struct SpinReading {
  double t_s = 0;
  double duty = 0;
  bool limited = false;
  std::int64_t count = 0;
  std::int64_t edges_a = 0;
  std::int64_t edges_b = 0;
  std::int64_t lost_edges = 0;
};

SpinReading spin_reading(const Json& status) {
  const Json& timing = status.at("timing");
  const Json& encoder = status.at("encoder");
  return {.t_s = (timing.at("ticks").get<double>() + timing.at("missed_ticks").get<double>()) /
                 timing.at("rate_hz").get<double>(),
          .duty = status.at("duty"),
          .limited = status.at("duty_limited"),
          .count = encoder.at("count"),
          .edges_a = encoder.at("edges_a"),
          .edges_b = encoder.at("edges_b"),
          .lost_edges = encoder.at("lost_edges")};
}

// Pauses are spent running at duty 0, not idle, so that anyone's stop shows and ends the spin.
class Spinner {
 public:
  Spinner(api::Client& daemon, SpinRecord& record, const Json& status)
      : daemon_(daemon), record_(record), now_(spin_reading(status)), first_(now_) {}

  void run() {
    drive(0, kSpinTimeoutS);
    if (!come_to_rest()) return;
    record_.forward = nudge_until_it_moves(1);
    if (record_.never_rested) return;
    const Nudge& forward = *record_.forward;
    if (forward.moved() && !forward.turned()) return;
    record_.reverse = nudge_until_it_moves(-1);
    if (record_.never_rested || !forward.turned() || !record_.reverse->turned()) return;
    if (forward.counts > 0 && record_.reverse->counts < 0) climb(forward.duty);
  }

 private:
  void drive(double duty, double timeout_s) {
    show_progress(fmt::format("duty {:.2f}; Ctrl-C stops the motor", duty));
    daemon_.call("duty.set", {{"duty", duty}, {"timeout_s", timeout_s}});
  }

  void wait(int slices) {
    for (int slice = 0; slice < slices; ++slice) {
      if (interrupted_within(kSpinSlice)) {
        daemon_.call("stop");
        throw std::runtime_error("interrupted; the motor is stopped");
      }
      const Json status = daemon_.call("status");
      Invocation::require_no_fault(status);
      now_ = spin_reading(status);
      record_.lost_edges = now_.lost_edges - first_.lost_edges;
      if (daemon_.call("timeout.renew").at("renewed")) continue;
      Invocation::require_no_fault(daemon_.call("status"));
      throw std::runtime_error(
          "the spin ended early: the motor was stopped or given another command, or motorctl was "
          "held up past its timeout");
    }
  }

  bool come_to_rest() {
    constexpr int kMostLooks = 40;
    for (int look = 0; look < kMostLooks; ++look) {
      const SpinReading before = now_;
      wait(2);  // Longer than a nudge, so that the supervisor's stall time does not add up.
      if (now_.edges_a + now_.edges_b - before.edges_a - before.edges_b <= 2) return true;
    }
    record_.never_rested = true;
    return false;
  }

  Nudge nudge_until_it_moves(int sign) {
    const double strongest = std::max(kStrongestNudge, record_.settings.safety.turning_duty);
    for (int step = 1;; ++step) {
      const double duty = std::min(step * kSpinDutyStep, strongest);
      const SpinReading before = now_;
      drive(sign * duty, kNudgeTimeoutS);
      wait(1);
      const SpinReading pushed = now_;
      drive(0, kSpinTimeoutS);
      const bool rested = come_to_rest();
      const Nudge nudge{.duty = std::abs(pushed.duty),
                        .limited = pushed.limited,
                        .edges_a = now_.edges_a - before.edges_a,
                        .edges_b = now_.edges_b - before.edges_b,
                        .counts = now_.count - before.count};
      if (!rested || nudge.moved() || nudge.limited || duty >= strongest) return nudge;
    }
  }

  // Windows double until two agree, so a flywheel gets the time that it needs and no motor more.
  Plateau hold(double duty, double earlier_edges_per_s) {
    constexpr int kLongestSlices = 32;
    drive(duty, kSpinTimeoutS);
    wait(1);
    std::optional<double> last;
    for (int slices = 1;; slices *= 2) {
      const SpinReading before = now_;
      wait(slices);
      const double window_s = now_.t_s - before.t_s;
      const double rate = static_cast<double>(now_.count - before.count) / window_s;
      const double tolerance = 0.05 * std::abs(rate - earlier_edges_per_s) + 3 / window_s;
      const bool steady = last && std::abs(rate - *last) <= tolerance;
      if (steady || slices >= kLongestSlices) return {now_.duty, rate, steady};
      last = rate;
    }
  }

  void climb(double from_duty) {
    std::vector<Plateau>& plateaus = record_.plateaus;
    for (int step = 0; step < 3; ++step) {
      const double duty = std::min(from_duty + step * kSpinDutyStep, 1.0);
      const Plateau plateau = hold(duty, plateaus.empty() ? 0 : plateaus.back().edges_per_s);
      if (!plateaus.empty() && plateau.duty < plateaus.back().duty + kSpinDutyStep / 4) return;
      plateaus.push_back(plateau);
      // A third point shows whether the line is straight, but is not worth a high speed.
      const bool brisk = record_.rpm_of(plateau.edges_per_s) > record_.settings.overspeed_rpm / 2;
      if (step > 0 && (brisk || duty >= kStrongestNudge - 1e-6)) return;
    }
  }

  api::Client& daemon_;
  SpinRecord& record_;
  SpinReading now_;
  SpinReading first_;
};

Settings daemon_settings(api::Client& daemon) {
  const Json keys = {"motor.gear_ratio", "motor.no_load_rpm",    "encoder.counts_per_rev",
                     "encoder.invert",   "bridge.invert",        "bridge.coasts",
                     "bridge.wiring",    "safety.overspeed_rpm", "safety.turning_duty"};
  return resolve_settings(checked_values(daemon.call("config.get", {{"keys", keys}}).at("values")));
}

}  // namespace

SpinRecord spin_motor(api::Client& daemon) {
  SpinRecord record{.settings = daemon_settings(daemon)};
  const Json status = daemon.call("status");
  if (const Json& fault = status.at("fault"); !fault.is_null()) {
    throw api::Error(kMotorFaulted,
                     fmt::format("the motor is in fault {}; run `motorctl clear` before a spin",
                                 fault.at("code").get<std::string>()));
  }
  if (status.at("state") != "idle") {
    throw std::runtime_error(fmt::format("the motor is {}; run `motorctl stop` before a spin",
                                         status.at("state").get<std::string>()));
  }
  try {
    Spinner(daemon, record, status).run();
    daemon.call("stop");
  } catch (const api::Error& error) {
    const Json fault = daemon.call("status").at("fault");
    if (error.code() != kMotorFaulted || fault.is_null()) throw;
    record.fault = {fault.at("code"), fault.at("message")};
  }
  return record;
}

}  // namespace motord::cli
