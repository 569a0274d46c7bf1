#include "control/reference/profile.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace motord::control {

std::int64_t profile_ticks(std::span<const Segment> segments, double period_s) {
  double duration_s = 0;
  for (const Segment& segment : segments) duration_s += segment.duration_s;
  return std::llround(duration_s / period_s);
}

void ProfilePlayer::start(std::span<const Segment> segments, Demand before) {
  count_ = std::min(segments.size(), kMostSegments);
  std::copy_n(segments.begin(), count_, segments_.begin());
  index_ = 0;
  end_s_ = 0;
  end_tick_ = 0;
  before_ = before;
  begin_segment();
}

void ProfilePlayer::begin_segment() {
  if (index_ == count_) return;
  end_s_ += segments_[index_].duration_s;
  start_tick_ = end_tick_;
  end_tick_ = std::llround(end_s_ / period_s_);
  prbs_bits_ = 0;
}

[[gnu::flatten]] std::optional<Demand> ProfilePlayer::at(std::int64_t tick) {
  while (index_ < count_ && tick >= end_tick_) {
    before_ = segments_[index_++].demand;
    begin_segment();
  }
  if (index_ == count_) return std::nullopt;

  const Segment& segment = segments_[index_];
  const double time_s = static_cast<double>(tick - start_tick_) * period_s_;
  Demand demand = segment.demand;
  if (segment.shape == Shape::kRamp) {
    const double from = before_.open_loop == demand.open_loop ? before_.level : 0;
    demand.level = std::lerp(from, demand.level, std::min(time_s / segment.duration_s, 1.0));
  } else {
    demand.level += segment.amplitude * wave(segment, time_s);
  }
  return demand;
}

double ProfilePlayer::wave(const Segment& segment, double time_s) {
  constexpr double kTurn = 2 * std::numbers::pi;
  // Keeps a switch that falls exactly on a tick from being rounded to the next.
  constexpr double kSlack = 1e-9;
  const double cycles = segment.frequency_hz * time_s;
  switch (segment.shape) {
    case Shape::kSine:
      return std::sin(kTurn * cycles);
    case Shape::kSquare:
      return std::fmod(cycles + kSlack, 1.0) < 0.5 ? 1 : -1;
    case Shape::kChirp: {
      const double sweep_hz_s =
          (segment.end_frequency_hz - segment.frequency_hz) / segment.duration_s;
      return std::sin(kTurn * (cycles + sweep_hz_s * time_s * time_s / 2));
    }
    case Shape::kPrbs: {
      // PRBS-15, x^15 + x^14 + 1. The seed is spread, or small ones would start with a long run.
      constexpr std::uint32_t kStates = 0x7fff;
      if (prbs_bits_ == 0) prbs_register_ = segment.seed % kStates * 20'251 % kStates + 1;
      for (; prbs_bits_ <= static_cast<std::int64_t>(cycles + kSlack); ++prbs_bits_) {
        const std::uint32_t bit = ((prbs_register_ >> 14U) ^ (prbs_register_ >> 13U)) & 1U;
        prbs_register_ = ((prbs_register_ << 1U) | bit) & kStates;
      }
      return (prbs_register_ & 1U) != 0 ? 1 : -1;
    }
    case Shape::kHold:
    case Shape::kRamp:
      break;
  }
  return 0;
}

}  // namespace motord::control
