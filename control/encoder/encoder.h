#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "control/bench_scale.h"
#include "control/encoder/edge_spacing.h"
#include "control/encoder/edge_speed.h"
#include "control/encoder/quadrature_decoder.h"

namespace motord::control {

// All that edges alone say about the shaft at one tick.
struct EncoderReading {
  std::int64_t count = 0;
  double position_rev = 0;
  double speed_pu = 0;
  EdgeSpeed timing;
  PositionFix fix;
  EdgeCounts counts;

  [[nodiscard]] bool at_rest() const { return timing.quiet_s >= StepHistory::kRestNs * 1e-9; }
};

// The shortest time over which speed is measured.
inline double speed_window_s(const BenchScale& scale) { return std::max(scale.period_s, 1e-3); }

class Encoder {
 public:
  Encoder(const BenchScale& scale, QuadratureDecoder::Start start)
      : scale_(scale), decoder_(start, EdgeSpacing::cell_count(scale)), spacing_(scale) {}

  template <class Edge, class IsOnB>
  void add(std::span<const Edge> edges, IsOnB is_on_b) {
    decoder_.add(edges, is_on_b);
  }

  EncoderReading read(std::int64_t now_ns) {
    decoder_.decode(now_ns);
    const EdgeSpeed timing = measure_edge_speed(decoder_.history(), now_ns, speed_window_s(scale_));
    return {.count = decoder_.count(),
            .position_rev = static_cast<double>(decoder_.count()) / scale_.counts_per_output_rev(),
            .speed_pu = timing.counts_per_s / scale_.counts_per_s_at_no_load(),
            .timing = timing,
            .fix = spacing_.update(decoder_.history(), now_ns),
            .counts = decoder_.counts()};
  }

 private:
  BenchScale scale_;
  QuadratureDecoder decoder_;
  EdgeSpacing spacing_;
};

}  // namespace motord::control
