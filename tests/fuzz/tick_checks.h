#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "daemon/simulation/virtual_bench.h"
#include "tests/fuzz/target.h"

namespace motord::fuzz {

// What holds of every tick, whatever came in.
inline void require_sound(const Report& report, const Settings& settings) {
  for (const Column& column : kColumns)
    require(std::isfinite(report.sample.*column.field), "each column is finite", column.name);
  require(report.fault != Fault::kNotFinite, "the mathematics stays finite");
  require(std::abs(report.sample.duty) <= settings.safety.max_duty, "duty is within its limit");
  if (report.state == State::kIdle || report.state == State::kFault)
    require(report.sample.duty == 0, "the drive is off when idle or in a fault");
}

inline void require_sound_ticks(VirtualBench& bench, int ticks) {
  for (int i = 0; i < ticks; ++i) require_sound(bench.step(), bench.current_settings());
  require(std::isfinite(bench.true_rpm().value_or(0)), "the simulated speed is finite");
}

// Gives the next tick whatever edges it is handed.
class ScriptedMotor final : public hw::Motor {
 public:
  std::vector<hw::Edge> coming;

  [[nodiscard]] hw::LineLevels initial_levels() const override { return {}; }
  hw::Reading read(std::int64_t /*now_ns*/) override {
    given_ = std::exchange(coming, {});
    return {.edges = given_};
  }
  bool set_drive(hw::Drive drive) override {
    require(std::abs(drive.duty) <= 1, "the bridge gets a duty from -1 to 1");
    return true;
  }

 private:
  std::vector<hw::Edge> given_;
};

}  // namespace motord::fuzz
