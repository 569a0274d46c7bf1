#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "control/encoder/step_history.h"

namespace motord::control {

struct LineEdge {
  std::int64_t time_ns = 0;
  std::uint32_t sequence = 0;  // Over both lines, from 1; wraps.
  bool on_b = false;
  bool level = false;
};

struct EdgeCounts {
  std::int64_t on_a = 0;
  std::int64_t on_b = 0;
  std::int64_t lost = 0;
  std::int64_t reordered = 0;
};

// Counts every edge of A and B (4x decoding); A leading B is positive.
//
// A read's edges are put in sequence. An edge that is still missing is bridged at once, because
// the next edge's line and level say which way the shaft went; it is called lost only if it has
// not turned up some time later.
class QuadratureDecoder {
 public:
  struct Start {
    bool level_a = false;
    bool level_b = false;
    bool invert = false;
  };
  // Steps are numbered within a turn of `cells` counts.
  explicit QuadratureDecoder(Start start, int cells = 4);

  // Add every edge of one read, then decode them.
  void add(const LineEdge& edge);
  // The same for a read of any type that has LineEdge's other fields. Far cheaper while in order.
  template <class Edge, class IsOnB>
  void add(std::span<const Edge> edges, IsOnB is_on_b) {
    const std::span<const Edge> expected = edges.first(count_expected(edges, is_on_b));
    if (!expected.empty()) {
      history_.extend(expected);
      advance_expected(std::ssize(expected));
    }
    for (const Edge& edge : edges.subspan(expected.size())) {
      add({edge.time_ns, edge.sequence, is_on_b(edge), edge.level});
    }
  }
  void decode(std::int64_t now_ns);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const StepHistory& history() const { return history_; }
  [[nodiscard]] const EdgeCounts& counts() const { return counts_; }

 private:
  struct Change {
    bool on_b;
    bool level;
  };
  // By the phase that the shaft leaves.
  static constexpr std::array<Change, 4> kForward{
      {{false, true}, {true, true}, {false, false}, {true, false}}};
  static constexpr std::array<Change, 4> kBackward{
      {{true, true}, {false, false}, {true, false}, {false, true}}};

  // How many of the first edges are just those that a shaft would give by turning on.
  template <class Edge, class IsOnB>
  std::size_t count_expected(std::span<const Edge> edges, IsOnB is_on_b) const {
    if (batch_size_ > 0 || doubtful_reversal_ || history_.total() == 0) return 0;
    const auto& expected = direction_ > 0 ? kForward : kBackward;
    std::int64_t previous_ns = history_.back(0).time_ns;
    std::uint32_t sequence = next_sequence_;
    unsigned phase = phase_;
    for (const Edge& edge : edges.first(std::min<std::size_t>(edges.size(), kBatchCapacity))) {
      if (edge.sequence != sequence || is_on_b(edge) != expected[phase].on_b ||
          edge.level != expected[phase].level ||
          static_cast<std::uint64_t>(edge.time_ns - previous_ns) >= StepHistory::kRestNs) {
        break;
      }
      previous_ns = edge.time_ns;
      ++sequence;
      phase = (phase + direction_) % 4;
    }
    return sequence - next_sequence_;
  }
  void advance_expected(std::int64_t steps);
  [[nodiscard]] bool lands_on_line(const LineEdge& edge, std::int64_t move, int direction) const;
  [[nodiscard]] bool explains(const LineEdge& edge, std::int64_t move, int direction) const;
  [[nodiscard]] std::optional<double> steady_interval_ns() const;
  void decode_batch();
  void take(const LineEdge& edge);
  void settle_doubtful_reversal(const LineEdge* next);
  bool take_at_speed(const LineEdge& edge, std::int64_t steps, double interval_ns);
  void take_by_levels(const LineEdge& edge, std::int64_t steps);
  void advance(std::int64_t time_ns, std::int64_t move, int direction);

  static constexpr int kBatchCapacity = 1024;
  std::array<LineEdge, kBatchCapacity> batch_{};
  int batch_size_ = 0;

  int sign_;
  unsigned phase_;  // 0..3 for AB = 00, 10, 11, 01.
  int direction_ = 1;
  std::int64_t count_ = 0;
  std::uint32_t next_sequence_ = 1;
  std::int64_t awaited_ = 0;
  std::int64_t awaited_until_ns_ = 0;
  std::optional<LineEdge> doubtful_reversal_;
  std::int64_t doubt_until_ns_ = 0;
  std::uint64_t last_misread_step_ = 0;
  StepHistory history_;
  EdgeCounts counts_;
};

}  // namespace motord::control
