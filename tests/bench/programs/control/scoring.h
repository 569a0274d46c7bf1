#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tests/bench/programs/control/cases.h"

namespace motord::bench {

// A controller as it enters each case.
struct Contender {
  Settings settings;
  bool autotunes = false;  // Before each case.
};

struct Score {
  double error_rpm = 0;     // RMS of the true speed against the reference.
  double effort_per_s = 0;  // The duty's total variation.
  // The error of speed_rpm over that of the better of two estimates from edges alone.
  double estimate_ratio = 0;
  bool failed = false;  // A fault, or the PID had to take over.
};

Contender autotuned(const BenchMotor& motor);
// The same, with other settings.
Contender varied(Contender contender, const Json& values);
Score score(const Contender& contender, const Case& trial);

double geometric_mean(std::span<const double> values);

}  // namespace motord::bench
