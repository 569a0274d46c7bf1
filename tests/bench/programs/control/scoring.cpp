#include "tests/bench/programs/control/scoring.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "control/analysis/tracking_score.h"
#include "daemon/settings/setting_table.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord::bench {
namespace {

// Compares speed_rpm with whole-cycle timing, and with counts over whichever time suits best.
class EstimateErrors {
 public:
  void add(const Sample& sample, double true_rpm, bool scored) {
    recent_[++ticks_ % recent_.size()] = {sample.t_s, sample.position_rev};
    if (!scored) return;
    ours_ += control::square(sample.speed_rpm - true_rpm);
    others_[0] += control::square(sample.measured_rpm - true_rpm);
    for (std::size_t i = 1; i < others_.size(); ++i) {
      const auto [t_s, position_rev] =
          recent_[(ticks_ - (std::size_t{1} << (i - 1))) % recent_.size()];
      others_[i] += control::square(
          60 * (sample.position_rev - position_rev) / std::max(sample.t_s - t_s, 1e-9) - true_rpm);
    }
  }
  [[nodiscard]] double ratio() const { return std::sqrt(ours_ / std::ranges::min(others_)); }

 private:
  std::array<std::pair<double, double>, 256> recent_{};
  std::size_t ticks_ = 0;
  double ours_ = 0;
  std::array<double, 9> others_{};
};

}  // namespace

Contender autotuned(const BenchMotor& motor) { return {motor.settings(), true}; }

Contender varied(Contender contender, const Json& values) {
  for (const auto& [key, value] : values.items()) find_setting(key).set(contender.settings, value);
  return contender;
}

Score score(const Contender& contender, const Case& trial) {
  VirtualBench bench(contender.settings);
  if (contender.autotunes) bench.autotune();

  control::TrackingScore tracking;
  EstimateErrors estimates;
  bool failed = false;
  bench.play(trial.scenario, [&](const Report& report) {
    const Sample& sample = report.sample;
    const double true_rpm = bench.simulated()->output_rpm();
    const bool scored = sample.t_s >= trial.scored_from_s;
    failed = failed || report.fault != Fault::kNone || report.notices != 0;
    if (scored) tracking.add({sample.t_s, 0, sample.reference_rpm, true_rpm, sample.duty});
    estimates.add(sample, true_rpm, scored);
  });
  const control::TrackingFigures figures = tracking.figures();
  return {figures.rms_error, figures.effort_per_s, estimates.ratio(), failed};
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace motord::bench
