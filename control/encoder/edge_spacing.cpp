#include "control/encoder/edge_spacing.h"

#include <algorithm>

namespace motord::control {

// Without a table for the whole turn, the four edges of a cycle are still worth learning.
int EdgeSpacing::cell_count(const BenchScale& scale) {
  const int counts = scale.counts_per_rotor_rev;
  return counts % 4 == 0 && counts <= kMostCells ? counts : 4;
}

EdgeSpacing::EdgeSpacing(const BenchScale& scale)
    : learning_(scale.learn_edge_spacing),
      cell_count_(cell_count(scale)),
      width_sum_(cell_count_),
      count_s_(1 / scale.counts_per_s_at_no_load()) {}

[[gnu::flatten]] PositionFix EdgeSpacing::update(const StepHistory& history, std::int64_t now_ns) {
  // Older edges would add delay rather than precision.
  constexpr std::int64_t kAveragedNs = 1'000'000;
  // What remains of the table's own error, which averaging over a tick does not remove.
  constexpr double kTableErrorCounts = 0.006;

  const auto fresh_steps = static_cast<int>(
      std::min<std::uint64_t>(history.total() - seen_steps_, StepHistory::kCapacity / 2));
  seen_steps_ = history.total();
  if (fresh_steps > 0) {
    if (learning_) learn_widths(history, fresh_steps);
    learn_noise(history);
  }

  constexpr int kLossMemorySteps = 20'000;
  constexpr double kLossSlack = 1.5;
  lossy_steps_left_ = std::max(lossy_steps_left_ - fresh_steps, 0);
  int timed = 0;
  bool reversed = false;
  double advance_counts = 0;
  double position_sum_counts = 0;
  double age_sum_ns = 0;
  double square_age_sum_ns2 = 0;
  const auto steps = history.steps();
  for (auto step = steps.begin(); step != steps.begin() + fresh_steps; ++step) {
    const std::int64_t age_ns = now_ns - step->time_ns;
    if (!step->timed) {
      lossy_steps_left_ = kLossMemorySteps;
    } else if (age_ns < kAveragedNs || timed == 0) {
      ++timed;
      position_sum_counts -= advance_counts;
      age_sum_ns += static_cast<double>(age_ns);
      square_age_sum_ns2 += square(static_cast<double>(age_ns));
    }
    // After a reversal the shaft is back at the edge that it last crossed.
    if (step->direction != step[1].direction) {
      reversed = true;
      // From here on, count in the older steps' direction.
      advance_counts = -advance_counts;
      position_sum_counts = -position_sum_counts;
    } else {
      advance_counts += width_before(*step);
    }
  }
  const double unit = count_s_ * cell_count_ / width_sum_;
  const double signed_unit = steps[fresh_steps].direction * unit;
  const double share = 1.0 / std::max(timed, 1);
  PositionFix fix{.fresh = timed > 0,
                  .reversed = reversed,
                  .advance = advance_counts * signed_unit,
                  .mean_position = position_sum_counts * signed_unit * share,
                  .mean_age_s = age_sum_ns * 1e-9 * share,
                  .mean_square_age_s2 = square_age_sum_ns2 / (std::max(timed, 1) * 1e18)};
  fix.variance = (noise_counts2_ * share + square(kTableErrorCounts)) * square(count_s_);

  const Step& newest = history.back(0);
  const double width =
      cells_[history.cell_of(std::int64_t{newest.cell_left} + newest.direction)].width * unit;
  fix.cell_low = newest.direction > 0 ? 0 : -width;
  fix.cell_high = fix.cell_low + width;
  // Where edges get lost, one that does not come says little.
  if (lossy_steps_left_ > 0 && history.run() >= 4) fix.slack = newest.direction * kLossSlack * unit;
  return fix;
}

// A cell's width is its share of the time of a window centred on it, which holds under steady
// acceleration too. The window is short, because over a longer time a controller would bend the
// speed to fit the table and so confirm the table's errors.
void EdgeSpacing::learn_widths(const StepHistory& history, int fresh_steps) {
  constexpr double kLongestWindowNs = 12e6;
  constexpr double kJitterS = 4e-6;
  // Cogging swings the speed within a turn, by a share that grows as 1/speed².
  constexpr double kRipplePu2 = 2e-5;
  // Lets the table follow when lost edges have shifted it.
  constexpr double kDrift = 1e-8;

  if (history.run() < fresh_steps + 12) return;
  const double cycle_ns = std::max(history.span_ns(0, 4), 1.0);
  const int longest = std::min(std::max(cell_count_, 8), history.run() - fresh_steps - 4) / 8 * 8;
  const int window = std::clamp(static_cast<int>(kLongestWindowNs / 2 / cycle_ns) * 8, 8, longest);
  const int middle = window / 2;
  const double window_ns = std::max(history.span_ns(0, window), 1.0);

  const double counts_per_s = window * 1e9 / window_ns;
  const double trend = (cycle_ns - history.span_ns(window, window + 4)) / cycle_ns;
  const double ripple_variance = square(kRipplePu2 / square(counts_per_s * count_s_));
  const double sample_variance =
      square(0.01) + square(kJitterS * counts_per_s) + ripple_variance + square(0.5 * trend);

  const auto steps = history.steps();
  double width_sum = width_sum_;
  double window_counts = width_sum;
  const bool whole_turn = window == cell_count_;
  if (!whole_turn) {
    window_counts = 0;
    for (const Step& step : steps.first(window)) window_counts += width_before(step);
  }
  // Ripple repeats every turn, so averaging does not get below it.
  const double least_variance = ripple_variance / 8;
  for (auto step = steps.begin(); step != steps.begin() + fresh_steps; ++step) {
    const Step& leaving = step[middle];
    const Step& entering = step[middle + 1];
    const double span_ns = std::max(static_cast<double>(step->time_ns - step[window].time_ns), 1.0);
    const double sample =
        static_cast<double>(leaving.time_ns - entering.time_ns) * window_counts / span_ns;
    if (!whole_turn) window_counts += width_before(step[window]) - width_before(*step);
    Cell& cell = cells_[leaving.cell_left];
    if (!leaving.timed || !entering.timed || cell.variance < least_variance) continue;
    const double gain = cell.variance / (cell.variance + sample_variance);
    const double change = gain * (std::clamp(sample, 0.1, 2.5) - cell.width);
    cell.width += change;
    width_sum += change;
    cell.variance = gain * sample_variance + kDrift;
  }
  width_sum_ = width_sum;
}

// The fourth difference of position leaves no real motion, only jitter and the table's error.
void EdgeSpacing::learn_noise(const StepHistory& history) {
  constexpr double kDifferenceGain = 70;  // 1² + 4² + 6² + 4² + 1².
  if (history.run() < 9) return;
  const auto steps = history.steps();
  if (!steps[1].timed || !steps[2].timed || !steps[3].timed || !steps[4].timed) return;
  const auto pace_ns = [&](int age) {
    return history.span_ns(age, age + 1) / width_before(steps[age]);
  };
  const double difference = (pace_ns(0) - 3 * pace_ns(1) + 3 * pace_ns(2) - pace_ns(3)) /
                            std::max(history.span_ns(0, 4) / 4, 1.0);
  const double sample = std::min(square(difference) / kDifferenceGain, 9 * noise_counts2_ + 1e-5);
  noise_counts2_ += (std::min(sample, 0.25) - noise_counts2_) / 48;
}

}  // namespace motord::control
