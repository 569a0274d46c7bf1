#include "tests/bench/programs/control/cases.h"

#include <algorithm>
#include <cmath>

namespace motord::bench {

Settings BenchMotor::settings(const Json& more) const {
  // A pace that the motor can follow, so that no score is just the time spent at full duty.
  Json values{{"reference.max_accel_rpm_s",
               sheet.no_load_rpm() * std::min(4.0, 0.25 / sheet.time_constant_s())},
              {"motor.no_load_rpm", sheet.no_load_rpm() * datasheet_error}};
  values.update(quirks);
  values.update(more);
  return sheet.settings(values);
}

const std::vector<BenchMotor>& bench_motors() {
  static const std::vector<BenchMotor> motors = [] {
    const auto& sheets = testing::datasheet_motors();
    return std::vector<BenchMotor>{
        {sheets[0], Json::object(), 1},
        {sheets[1], {{"sim.seed", 2}}, 1.1},
        {sheets[2],
         {{"sim.seed", 3}, {"sim.cogging_per_rev", 6}, {"sim.phase_error_deg", 20}},
         0.9},
        {sheets[3],
         {{"sim.seed", 4}, {"sim.cogging_per_rev", 6}, {"sim.dead_zone_duty", 0.03}},
         1.15},
        {sheets[4], {{"sim.seed", 5}, {"sim.phase_error_deg", 10}}, 0.95},
        {sheets[5], {{"sim.seed", 6}, {"sim.cogging_per_rev", 14}, {"sim.jitter_us", 4}}, 1.05},
        {{"6 V 34:1", 6, 3.1, 1.9, 5.6, 9, 34, 44, 0.05, 0.01},
         {{"sim.seed", 7},
          {"sim.cogging_per_rev", 12},
          {"sim.pole_error_deg", 2},
          {"sim.dead_zone_duty", 0.04}},
         0.85,
         true},
        {{"24 V 14:1", 24, 5.5, 4.5, 42, 180, 14, 100, 0.02, 0.004},
         {{"sim.seed", 8},
          {"sim.jitter_us", 5},
          {"sim.pwm_steps", 1000},
          {"sim.loop_jitter_us", 40}},
         1.2,
         true},
        {{"12 V 70:1 with backlash", 12, 4, 2.8, 13, 16, 70, 32, 0.035, 0.008},
         {{"sim.seed", 9}, {"sim.backlash_deg", 0.3}, {"sim.drag_nm", 0.05}},
         1},
        {{"12 V 30:1 with backlash", 12, 2.9, 1.6, 9.5, 22, 30, 52, 0.03, 0.007},
         {{"sim.seed", 10}, {"sim.backlash_deg", 0.5}, {"sim.drag_nm", 0.02}},
         1.1,
         true}};
  }();
  return motors;
}

namespace {

// Writes scenarios in shares of a motor's no-load speed and stall torque.
class CaseWriter {
 public:
  CaseWriter(const BenchMotor& motor, double learning_s)
      : settings_(motor.settings()), rpm_(motor.sheet.no_load_rpm()), learning_s_(learning_s) {}

  [[nodiscard]] Json hold(double speed, double duration_s) const {
    return segment("hold", speed, duration_s);
  }
  [[nodiscard]] Json ramp(double speed, double duration_s) const {
    return segment("ramp", speed, duration_s);
  }
  [[nodiscard]] Json sine(double speed, double swing, double frequency_hz,
                          double duration_s) const {
    Json json = segment("sine", speed, duration_s);
    json.update({{"amplitude_rpm", swing * rpm_}, {"frequency_hz", frequency_hz}});
    return json;
  }

  [[nodiscard]] Case ordinary(const char* name, const std::vector<Json>& segments,
                              double scored_from_s = 0,
                              const std::vector<Json>& events = {}) const {
    return {name, false, parse_scenario({{"segments", segments}, {"events", events}}, settings_),
            scored_from_s};
  }
  [[nodiscard]] Case hard(const char* name, const std::vector<Json>& pattern, Json change) const {
    constexpr double kPatternS = 3.5;
    const int rounds = static_cast<int>(std::ceil(learning_s_ / kPatternS));
    std::vector<Json> segments;
    for (int round = 0; round <= rounds; ++round)
      segments.insert(segments.end(), pattern.begin(), pattern.end());
    change["at_s"] = 0;
    Case result = ordinary(name, segments, rounds * kPatternS, {change});
    result.hard = true;
    return result;
  }

 private:
  [[nodiscard]] Json segment(const char* type, double speed, double duration_s) const {
    return {{"type", type}, {"rpm", speed * rpm_}, {"duration_s", duration_s}};
  }
  Settings settings_;
  double rpm_;
  double learning_s_;
};

}  // namespace

std::vector<Case> cases_for(const BenchMotor& motor, double learning_s) {
  const CaseWriter w(motor, learning_s);
  const MotorSheet& sheet = motor.sheet;
  const double stall_nm = sheet.stall_nm();
  const auto load = [&](double at_s, double share) {
    return Json{{"at_s", at_s}, {"load_nm", share * stall_nm}};
  };
  const std::vector<Json> mixed{w.hold(0.25, 0.7), w.hold(0.5, 0.8), w.ramp(0.35, 1),
                                w.sine(0.35, 0.15, 2, 1)};
  // The speed at which the output turns twelve times a second, if the motor gets there.
  const double turning = std::min(0.6, 720 / sheet.no_load_rpm());
  // Gentle enough that five times the inertia can still follow.
  const double swing = std::min(0.15, 0.008 / sheet.time_constant_s());
  const std::vector<Json> swinging{w.ramp(0.4 - swing, 0.5), w.ramp(0.4 + swing, 0.25),
                                   w.ramp(0.4 + swing, 0.5), w.ramp(0.4, 0.25),
                                   w.sine(0.4, swing, 1.5, 2)};
  return {
      w.ordinary("steps", {w.hold(0.2, 0.7), w.hold(0.5, 0.7), w.hold(0.3, 0.7), w.hold(0.7, 0.7),
                           w.hold(0.4, 0.7)}),
      w.ordinary("reversal",
                 {w.hold(0.5, 0.8), w.hold(-0.5, 1), w.hold(0.3, 0.8), w.hold(-0.3, 0.8)}),
      w.ordinary("sine", {w.hold(0.4, 0.5), w.sine(0.4, 0.2, 2, 2.5)}, 0.5),
      w.ordinary("ramps", {w.ramp(0.7, 1), w.ramp(0.15, 1), w.ramp(0.5, 0.5), w.ramp(-0.4, 1.5)}),
      w.ordinary("crawl", {w.hold(0.02, 2), w.hold(0.05, 1.5), w.hold(0.03, 1.5)}, 0.5),
      w.ordinary("load steps", {w.hold(0.4, 3.5)}, 0.5,
                 {load(0.8, 0.15), load(1.5, 0), load(2.1, 0.3), load(2.9, 0.1)}),
      w.hard("fan", mixed, {{"fan_nm", 0.7 * stall_nm}}),
      w.hard("eccentric", {w.hold(0.6 * turning, 1.5), w.ramp(turning, 1), w.hold(turning, 1)},
             {{"eccentric_nm", 0.12 * stall_nm}}),
      w.hard("eccentric, steady", {w.hold(0.8 * turning, 3.5)},
             {{"eccentric_nm", 0.12 * stall_nm}}),
      w.hard("inertia × 3", swinging, {{"inertia_scale", 3}}),
      w.hard("inertia × 5", swinging, {{"inertia_scale", 5}}),
      w.hard("sag and heat", mixed,
             {{"supply_v", 0.8 * sheet.supply_v},
              {"resistance_scale", 1.35},
              {"load_nm", 0.03 * stall_nm}})};
}

}  // namespace motord::bench
