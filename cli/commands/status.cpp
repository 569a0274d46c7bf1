#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/waiting.h"
#include "cli/output/terminal.h"

namespace motord::cli {
namespace {

std::string durations_text(const Json& summary) {
  return fmt::format("median {:.1f}, p99 {:.1f}, p99.9 {:.1f}, max {:.1f} µs",
                     summary.at("median").get<double>(), summary.at("p99").get<double>(),
                     summary.at("p999").get<double>(), summary.at("max").get<double>());
}

std::string log_status_text(const Json& log) {
  const std::string run =
      log.at("run").is_null()
          ? "no run yet"
          : fmt::format("run {}{}, {} samples, {} dropped", log.at("run").dump(),
                        log.at("live") ? " (recording)" : "", log.at("samples").dump(),
                        log.at("dropped").dump());
  return fmt::format(
      "{}; {:.1f} MiB stored{}", run, log.at("bytes").get<double>() / (1 << 20),
      log.at("failing") ? "; FAILING: " + log.at("last_error").get<std::string>() : "");
}

std::string status_text(const Json& status) {
  const auto number = [&](const char* key) { return status.at(key).get<double>(); };
  const Json& timing = status.at("timing");
  const Json& encoder = status.at("encoder");
  std::vector<std::vector<std::string>> rows{
      {"state", status.at("state").get<std::string>() +
                    (status.at("simulated") ? " (simulated motor)" : "")}};
  if (const Json& fault = status.at("fault"); !fault.is_null()) {
    rows.push_back({"fault", fmt::format("{}: {}", fault.at("code").get<std::string>(),
                                         fault.at("message").get<std::string>())});
  }
  if (!status.at("reserved_by").is_null())
    rows.push_back({"reserved by", status.at("reserved_by")});
  rows.insert(
      rows.end(),
      {{"controller", status.at("controller")},
       {"speed", fmt::format("{:.2f} rpm (reference {:.2f}, setpoint {:.2f})", number("speed_rpm"),
                             number("reference_rpm"), number("setpoint_rpm"))},
       {"position", fmt::format("{:.4f} rev", number("position_rev"))},
       {"duty", fmt::format("{:.3f}{}; about {:.2f} A, heat {:.0f}%", number("duty"),
                            status.at("duty_limited") ? " (at its limit)" : "", number("current_a"),
                            100 * number("heat"))},
       {"loop", fmt::format("{:g} Hz, {} missed of {} ticks; {}, {} kernel",
                            timing.at("rate_hz").get<double>(), timing.at("missed_ticks").dump(),
                            timing.at("ticks").dump(),
                            timing.at("realtime") ? "real-time priority" : "no real-time priority",
                            timing.at("preempt_rt") ? "PREEMPT_RT" : "ordinary")},
       {"lateness", durations_text(timing.at("late_us"))},
       {"compute", durations_text(timing.at("compute_us"))},
       {"encoder",
        fmt::format("{} edges on A, {} on B; {} lost, {} reordered", encoder.at("edges_a").dump(),
                    encoder.at("edges_b").dump(), encoder.at("lost_edges").dump(),
                    encoder.at("reordered_edges").dump())},
       {"log", log_status_text(status.at("log"))}});
  return table(rows);
}

std::string duty_bar(double duty) {
  constexpr int kHalf = 10;
  std::string bar(2 * kHalf + 1, ' ');
  const int end = kHalf + static_cast<int>(std::lround(std::clamp(duty, -1.0, 1.0) * kHalf));
  std::fill(bar.begin() + std::min(end, kHalf), bar.begin() + std::max(end, kHalf) + 1, '=');
  bar[kHalf] = '|';
  return bar;
}

std::string watch_line(const Json& status) {
  const Json& fault = status.at("fault");
  const double duty = status.at("duty");
  return fmt::format(
      "{:<8}{:<8}{:>9.2f} rpm of {:>9.2f}  duty {:+.3f} {}", status.at("state").get<std::string>(),
      status.at("controller").get<std::string>(), status.at("speed_rpm").get<double>(),
      status.at("reference_rpm").get<double>(), duty,
      fault.is_null() ? "[" + duty_bar(duty) + "]" : fault.at("code").get<std::string>());
}

struct WatchOptions {
  double interval_s = 0.1;
  std::optional<std::int64_t> count;
};

ExitStatus watch(Invocation& invocation, const WatchOptions& options) {
  if (!(options.interval_s >= 0.01 && options.interval_s <= 3600)) {
    throw api::BadInput("--interval must be from 0.01 to 3600 seconds");
  }
  const bool in_place = output_is_terminal() && !invocation.json;
  std::chrono::milliseconds wait{0};
  for (std::int64_t shown = 0;
       shown < options.count.value_or(shown + 1) && !interrupted_within(wait); ++shown) {
    wait = std::chrono::milliseconds(std::lround(options.interval_s * 1000));
    const Json status = invocation.daemon().call("status");
    if (in_place) {
      write_output("\r" + printable(watch_line(status)) + "\033[K");
      flush_output();
    } else {
      invocation.report(status, printable(watch_line(status)));
    }
  }
  if (in_place) write_output("\n");
  return ExitStatus::kDone;
}

}  // namespace

void add_status_commands(Command& root) {
  root.add("status", "Show the motor, the loop's timing and the log")
      .runs([](Invocation& invocation) {
        const Json status = invocation.daemon().call("status");
        invocation.report(status, status_text(status));
        return ExitStatus::kDone;
      });

  const auto options = std::make_shared<WatchOptions>();
  root.add("watch", "Show the motor live; Ctrl-C ends this and leaves the motor as it is")
      .take("--interval S", &options->interval_s, "Seconds between updates; by default 0.1")
      .take("--count N", &options->count, "End after this many")
      .runs([options](Invocation& invocation) { return watch(invocation, *options); });
}

}  // namespace motord::cli
