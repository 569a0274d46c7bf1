#pragma once

#include <array>
#include <cstdint>

#include "control/bench_scale.h"
#include "control/encoder/step_history.h"

namespace motord::control {

// What one tick's edges say of the shaft's position. Distances are in pu·s, from the newest edge.
struct PositionFix {
  bool fresh = false;     // There were timed edges; else only the cell is known.
  bool reversed = false;  // The shaft turned back among them.
  double advance = 0;     // From the edge that was newest before.
  double mean_position = 0;
  double mean_age_s = 0;
  double mean_square_age_s2 = 0;
  double variance = 0;
  double cell_low = 0;  // Until the next edge the shaft is between these.
  double cell_high = 0;
  double slack = 0;  // How far beyond them it could be, had an edge been lost.
};

// Learns where each edge of a rotor turn really is, so that every single edge is a precise fix of
// position, where otherwise only whole cycles could be timed. The encoder has no index, so this
// starts afresh with the daemon; it takes a few turns of the rotor.
class EdgeSpacing {
 public:
  explicit EdgeSpacing(const BenchScale& scale);

  // How many counts the table holds; the history must number its steps so.
  static int cell_count(const BenchScale& scale);

  PositionFix update(const StepHistory& history, std::int64_t now_ns);

 private:
  struct Cell {
    double width = 1;  // In counts.
    double variance = square(0.2);
  };
  [[nodiscard]] double width_before(const Step& step) const { return cells_[step.cell_left].width; }
  void learn_widths(const StepHistory& history, int fresh_steps);
  void learn_noise(const StepHistory& history);

  static constexpr int kMostCells = 512;
  std::array<Cell, kMostCells> cells_{};
  bool learning_;
  int cell_count_;
  double width_sum_;
  double count_s_;  // One count in pu·s.
  double noise_counts2_ = square(0.15);
  int lossy_steps_left_ = 0;
  std::uint64_t seen_steps_ = 0;
};

}  // namespace motord::control
