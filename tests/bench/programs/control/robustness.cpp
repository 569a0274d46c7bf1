#include <fmt/format.h>

#include "cli/parallel.h"
#include "tests/bench/programs/control/scoring.h"
#include "tests/bench/programs/control/sections.h"
#include "tests/support/random_motor.h"

namespace motord::bench {
namespace {

double step_error_rpm(testing::VirtualMotor& motor) {
  double sum = 0;
  double ticks = 0;
  for (const double rpm : {15, 45, 25, 55, 30, 10, 50, 20}) {
    motor.speed(rpm);
    motor.run_for(0.7, [&](const Report& report) {
      sum += control::square(motor.true_rpm() - report.sample.reference_rpm);
      ++ticks;
    });
  }
  return std::sqrt(sum / ticks);
}

}  // namespace

void report_random_motors(int count, int first_seed) {
  const auto troubles = in_parallel(static_cast<std::size_t>(count), [&](std::size_t i) {
    return testing::trouble_with(testing::random_motor(first_seed + static_cast<int>(i)));
  });
  fmt::print("\nOf {} random motors, {} had trouble.\n", count,
             count - std::ranges::count(troubles, ""));
  for (int i = 0; i < count; ++i) {
    if (troubles[i].empty()) continue;
    const auto [sheet, settings] = testing::random_motor(first_seed + i);
    fmt::print(
        "- Seed {} ({:.0f} ms, {} counts, gear {:.0f}, {:.1f}° of backlash, inertia × {:.1f}, {}, "
        "{:.1f}% lost): {}\n",
        first_seed + i, 1e3 * sheet.time_constant_s(), sheet.counts, sheet.gear_ratio,
        settings.sim.backlash_deg, settings.sim.inertia_scale,
        settings.sim.decay == hw::Decay::kCoast ? "coasts" : "brakes",
        100 * settings.sim.lost_edge_fraction, troubles[i].substr(0, troubles[i].find(';')));
  }
}

void report_endurance(double hours) {
  const std::vector<double> speeds_rpm{40, 2};
  const auto lines = in_parallel(speeds_rpm.size(), [&](std::size_t i) {
    testing::VirtualMotor motor(bench_motors()[0].settings({{"control.controller", "rtnn"}}));
    motor.autotune();
    // Both measurements start from the long speed.
    const auto after_holding = [&](double duration_s) {
      motor.speed(speeds_rpm[i]);
      motor.run_for(duration_s);
      return step_error_rpm(motor);
    };
    const double before_rpm = after_holding(2);
    const double after_rpm = after_holding(hours * 3600);
    const bool intact = motor.step().controller == control::kRtnnIndex && motor.driven();
    return fmt::format("| {:g} h at {:g} rpm | {:.4f} rpm | {:.4f} rpm | {:.2f}{} |", hours,
                       speeds_rpm[i], before_rpm, after_rpm, after_rpm / before_rpm,
                       intact ? "" : ", tripped");
  });
  fmt::print("\n| Held | Step error before | After | Ratio (target 1.1) |\n|---|---|---|---|\n{}\n",
             fmt::join(lines, "\n"));
}

}  // namespace motord::bench
