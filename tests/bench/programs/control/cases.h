#pragma once

#include <string>
#include <vector>

#include "daemon/simulation/scenario.h"
#include "tests/support/motors.h"

namespace motord::bench {

using testing::MotorSheet;

struct BenchMotor {
  MotorSheet sheet;
  Json quirks = Json::object();  // Further sim.* settings.
  double datasheet_error = 1;    // motor.no_load_rpm is told to the daemon times this.
  bool held_out = false;         // No default was chosen by looking at its results.

  [[nodiscard]] Settings settings(const Json& more = Json::object()) const;
};

const std::vector<BenchMotor>& bench_motors();

struct Case {
  std::string name;
  bool hard = false;
  Scenario scenario;
  double scored_from_s = 0;
};

inline constexpr double kLearningS = 14;

// A hard case repeats its pattern, and is scored after at least `learning_s` of it.
std::vector<Case> cases_for(const BenchMotor& motor, double learning_s = kLearningS);

}  // namespace motord::bench
