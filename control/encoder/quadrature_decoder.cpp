#include "control/encoder/quadrature_decoder.h"

#include <algorithm>
#include <cmath>

namespace motord::control {
namespace {

constexpr std::int64_t kReorderWindowNs = 20'000'000;
constexpr std::int64_t kMostInterpolatedSteps = 1024;

std::int32_t sequence_distance(std::uint32_t from, std::uint32_t to) {
  return static_cast<std::int32_t>(to - from);
}

unsigned phase_after(unsigned phase, std::int64_t move) {
  return static_cast<unsigned>(phase + static_cast<std::uint64_t>(move)) % 4;
}

}  // namespace

QuadratureDecoder::QuadratureDecoder(Start start, int cells)
    : sign_(start.invert ? -1 : 1),
      phase_((start.level_b ? 2U : 0U) + (start.level_a != start.level_b ? 1U : 0U)),
      history_(cells) {}

void QuadratureDecoder::add(const LineEdge& edge) {
  if (batch_size_ == kBatchCapacity) decode_batch();
  ++(edge.on_b ? counts_.on_b : counts_.on_a);
  // Insertion sort: edges are at most a few places from their own.
  int place = batch_size_++;
  for (; place > 0 && sequence_distance(batch_[place - 1].sequence, edge.sequence) < 0; --place) {
    batch_[place] = batch_[place - 1];
  }
  batch_[place] = edge;
  if (place != batch_size_ - 1) ++counts_.reordered;
}

void QuadratureDecoder::advance_expected(std::int64_t steps) {
  const bool first_on_b = (phase_ % 2 == 1) == (direction_ > 0);
  const std::int64_t on_b = (steps + (first_on_b ? 1 : 0)) / 2;
  counts_.on_b += on_b;
  counts_.on_a += steps - on_b;
  next_sequence_ += steps;
  phase_ = phase_after(phase_, direction_ * steps);
  count_ += sign_ * direction_ * steps;
}

void QuadratureDecoder::decode(std::int64_t now_ns) {
  if (batch_size_ > 0) decode_batch();
  if (doubtful_reversal_ && now_ns >= doubt_until_ns_) settle_doubtful_reversal(nullptr);
  if (awaited_ > 0 && now_ns >= awaited_until_ns_) {
    counts_.lost += awaited_;
    awaited_ = 0;
  }
}

void QuadratureDecoder::decode_batch() {
  for (int i = 0; i < batch_size_; ++i) take(batch_[i]);
  batch_size_ = 0;
}

// Whether `move` counts, the last of them in `direction`, end with an edge on this one's line.
bool QuadratureDecoder::lands_on_line(const LineEdge& edge, std::int64_t move,
                                      int direction) const {
  const bool odd = phase_after(phase_, move) % 2 == 1;
  return edge.on_b == (odd != (direction > 0));
}

bool QuadratureDecoder::explains(const LineEdge& edge, std::int64_t move, int direction) const {
  const unsigned phase = phase_after(phase_, move);
  const bool level = edge.on_b ? phase >= 2 : (phase == 1 || phase == 2);
  return level == edge.level && lands_on_line(edge, move, direction);
}

// The time between edges, if the last two cycles agree: such a shaft cannot stop within an edge.
std::optional<double> QuadratureDecoder::steady_interval_ns() const {
  if (history_.run() < 9) return std::nullopt;
  const double newer_ns = history_.span_ns(0, 4);
  const double older_ns = history_.span_ns(4, 8);
  if (newer_ns <= 0 || newer_ns > 1.25 * older_ns) return std::nullopt;
  return newer_ns / 4;
}

void QuadratureDecoder::take(const LineEdge& edge) {
  const std::int64_t missing = sequence_distance(next_sequence_, edge.sequence);
  if (missing < 0) {  // Already bridged.
    ++counts_.reordered;
    if (awaited_ > 0) --awaited_;
    return;
  }
  next_sequence_ = edge.sequence + 1;
  if (doubtful_reversal_) settle_doubtful_reversal(&edge);
  if (missing > 0) {
    if (awaited_ == 0) awaited_until_ns_ = edge.time_ns + kReorderWindowNs;
    awaited_ += missing;
  }

  const std::int64_t steps = missing + 1;
  if (explains(edge, direction_ * steps, direction_)) {
    advance(edge.time_ns, direction_ * steps, direction_);
    return;
  }
  const auto interval_ns = steady_interval_ns();
  if (!interval_ns || !take_at_speed(edge, steps, *interval_ns)) take_by_levels(edge, steps);
}

// At speed, time tells a wrongly read level from a loss that left no gap in the sequence.
bool QuadratureDecoder::take_at_speed(const LineEdge& edge, std::int64_t steps,
                                      double interval_ns) {
  const double elapsed = static_cast<double>(edge.time_ns - history_.back(0).time_ns) / interval_ns;
  const double unaccounted = elapsed - static_cast<double>(steps);
  // Without a gap it is a rare accident. Levels that keep disagreeing are to be believed.
  const bool excusable = steps > 1 || history_.total() > last_misread_step_ + 8;
  if (excusable && std::abs(unaccounted) < 1 &&
      lands_on_line(edge, direction_ * steps, direction_)) {
    last_misread_step_ = history_.total();
    advance(edge.time_ns, direction_ * steps, direction_);
    return true;
  }
  for (int more = 1; more < 4; ++more) {
    const std::int64_t move = direction_ * (steps + more);
    if (std::abs(unaccounted - more) >= 1 || !explains(edge, move, direction_)) continue;
    if (steps == 1 && more == 1) {  // One lost edge looks just like a reversal.
      doubtful_reversal_ = edge;
      doubt_until_ns_ = edge.time_ns + std::llround(3 * interval_ns);
    } else {
      counts_.lost += more;
      advance(edge.time_ns, move, direction_);
    }
    return true;
  }
  return false;
}

void QuadratureDecoder::settle_doubtful_reversal(const LineEdge* next) {
  if (!doubtful_reversal_) return;
  const std::int64_t time_ns = doubtful_reversal_->time_ns;
  doubtful_reversal_.reset();
  const std::int64_t forward = direction_;
  if (next != nullptr && explains(*next, 3 * forward, direction_)) {
    ++counts_.lost;
    advance(time_ns, 2 * forward, direction_);
  } else {
    advance(time_ns, -forward, -direction_);
  }
}

// Takes the path of `steps` steps that ends in this edge and turns back the least.
void QuadratureDecoder::take_by_levels(const LineEdge& edge, std::int64_t steps) {
  if (steps == 1 && !explains(edge, -direction_, -direction_)) {
    // A line repeated its level, so an edge was lost without trace.
    ++counts_.lost;
    const int before = -direction_;
    const bool reversal_was_false = history_.run() == 1 && history_.total() > 2 &&
                                    history_.back(1).direction == history_.back(2).direction &&
                                    history_.back(1).direction != history_.back(0).direction;
    if (reversal_was_false && explains(edge, 0, before)) {
      advance(edge.time_ns, std::int64_t{4} * before, before);
      return;
    }
    steps = 2;
  }
  for (std::int64_t back_steps = 1; back_steps <= std::min<std::int64_t>(steps, 2); ++back_steps) {
    const std::int64_t move = direction_ * (steps - 2 * back_steps);
    for (const int direction : {-direction_, direction_}) {
      const bool possible = direction != direction_ || back_steps < steps;
      if (possible && explains(edge, move, direction)) {
        advance(edge.time_ns, move, direction);
        return;
      }
    }
  }
}

void QuadratureDecoder::advance(std::int64_t time_ns, std::int64_t move, int direction) {
  const std::int64_t from_ns = history_.total() > 0 ? history_.back(0).time_ns : time_ns;
  time_ns = std::max(time_ns, from_ns);
  phase_ = phase_after(phase_, move);
  direction_ = direction;
  count_ += sign_ * move;

  const auto heading = static_cast<std::int8_t>(sign_ * direction);
  // Before the first edge there is no time to interpolate from.
  const std::int64_t steps = history_.total() > 0 ? move * direction : 1;
  for (std::int64_t left = std::min(steps - 1, kMostInterpolatedSteps); left > 0; --left) {
    history_.push({.time_ns = time_ns - (time_ns - from_ns) / steps * left,
                   .cell_left = history_.cell_of(count_ - heading * (left + 1)),
                   .direction = heading,
                   .timed = false});
  }
  history_.push(
      {.time_ns = time_ns, .cell_left = history_.cell_of(count_ - heading), .direction = heading});
}

}  // namespace motord::control
