#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace motord::control {

enum class Shape : std::uint8_t { kHold, kRamp, kSine, kSquare, kChirp, kPrbs };

// What the motor is asked for: a speed in rpm or, in open loop, a duty.
struct Demand {
  double level = 0;
  bool open_loop = false;
};

struct Segment {
  Shape shape = Shape::kHold;
  Demand demand;  // The centre of a wave; the end of a ramp.
  double duration_s = 0;
  double amplitude = 0;
  double frequency_hz = 0;  // A chirp's at its start; a PRBS's bits a second.
  double end_frequency_hz = 0;
  std::uint32_t seed = 1;
};

// How many ticks the segments last.
std::int64_t profile_ticks(std::span<const Segment> segments, double period_s);

// Plays segments tick by tick. Each starts on the tick nearest its time, so rounding never adds up.
class ProfilePlayer {
 public:
  static constexpr std::size_t kMostSegments = 1000;

  explicit ProfilePlayer(double period_s) : period_s_(period_s) {}
  // A first ramp starts from `before`.
  void start(std::span<const Segment> segments, Demand before);
  // Ticks count from the start and never go back. Empty once the profile has ended.
  std::optional<Demand> at(std::int64_t tick);

 private:
  void begin_segment();
  double wave(const Segment& segment, double time_s);

  double period_s_;
  std::array<Segment, kMostSegments> segments_{};
  std::size_t count_ = 0;
  std::size_t index_ = 0;
  double end_s_ = 0;  // Of the present segment, like these two.
  std::int64_t start_tick_ = 0;
  std::int64_t end_tick_ = 0;
  Demand before_;
  std::uint32_t prbs_register_ = 0;
  std::int64_t prbs_bits_ = 0;
};

}  // namespace motord::control
