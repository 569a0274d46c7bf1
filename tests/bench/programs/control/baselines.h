#pragma once

#include <filesystem>

#include "tests/bench/programs/control/scoring.h"

namespace motord::bench {

struct Baselines {
  Contender pid;
  Contender feedforward_pid;
};

// Searches each PID's gains for the least error over this motor's own cases, knowing the true
// motor, with Ms ≤ 1.6 at mid speed. The search is slow, so its result is kept in `cache`.
Baselines searched_baselines(const BenchMotor& motor, const std::filesystem::path& cache);

}  // namespace motord::bench
