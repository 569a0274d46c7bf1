#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace motord::control {

// The shaft crossing from one count into the next.
struct Step {
  std::int64_t time_ns = 0;
  std::uint32_t cell_left = 0;  // The count before the step, within its rotor turn.
  std::int8_t direction = 1;
  bool timed = true;  // False if its edge was lost and its time interpolated.
};

// The latest steps, newest first.
class StepHistory {
 public:
  static constexpr int kCapacity = 4096;
  // A shaft that has given no edge for this long is at rest, and its history is stale.
  static constexpr std::int64_t kRestNs = 500'000'000;

  explicit StepHistory(int cells) : cells_(cells) { steps_.fill({.cell_left = cell_of(-1)}); }

  void push(const Step& step) {
    const Step& last = back(0);
    const bool continues =
        step.direction == last.direction && step.time_ns - last.time_ns < kRestNs;
    run_ = continues ? std::min(run_ + 1, kCapacity) : 1;
    ++total_;
    newest_ = (newest_ - 1) % kCapacity;
    steps_[newest_] = steps_[newest_ + kCapacity] = step;
  }

  // Carries the latest run on by one count for each of at most kCapacity edges.
  template <class Edge>
  void extend(std::span<const Edge> edges) {
    const std::int8_t direction = back(0).direction;
    const std::uint32_t cells = cells_;
    const std::uint32_t stride = direction > 0 ? 1 : cells - 1;
    std::uint32_t cell = back(0).cell_left;
    Step* const end = &steps_[newest_ + kCapacity];
    Step* step = end;
    for (const Edge& edge : edges) {
      cell += stride;
      if (cell >= cells) cell -= cells;
      *--step = {edge.time_ns, cell, direction, true};
    }
    Step* const second_copy = std::max(step, &steps_[kCapacity]);
    std::copy(step, second_copy, step + kCapacity);
    std::copy(second_copy, end, second_copy - kCapacity);
    newest_ = (newest_ - edges.size()) % kCapacity;
    total_ += edges.size();
    run_ = static_cast<int>(std::min<std::int64_t>(run_ + std::ssize(edges), kCapacity));
  }

  // Indexed by age.
  [[nodiscard]] std::span<const Step, kCapacity> steps() const {
    return std::span<const Step, kCapacity>(&steps_[newest_], kCapacity);
  }
  [[nodiscard]] const Step& back(int age) const { return steps()[age]; }
  [[nodiscard]] double span_ns(int newer_age, int older_age) const {
    return static_cast<double>(back(newer_age).time_ns - back(older_age).time_ns);
  }
  [[nodiscard]] std::uint32_t cell_of(std::int64_t count) const {
    const std::int64_t cell = count % cells_;
    return static_cast<std::uint32_t>(cell < 0 ? cell + cells_ : cell);
  }
  // How many of the latest steps went one way without a rest.
  [[nodiscard]] int run() const { return run_; }
  [[nodiscard]] std::uint64_t total() const { return total_; }

 private:
  // A ring kept twice over, so that its readers never wrap.
  std::array<Step, 2 * kCapacity> steps_;
  std::uint64_t newest_ = 0;
  std::uint64_t total_ = 0;
  int cells_;
  int run_ = 0;
};

}  // namespace motord::control
