#pragma once

#include <algorithm>
#include <cstdint>

namespace motord {

// How long before a deadline to wake, so that the kernel's lateness is over by then. The rest is
// spent spinning, so the margin is no longer than most wake-ups need, and than the core can spare.
class WakeMargin {
 public:
  // The margin and the tick together stay within `budget_ns`.
  explicit WakeMargin(std::int64_t budget_ns) : budget_ns_(budget_ns) {}

  [[nodiscard]] std::int64_t ns() const { return margin_ns_; }

  void learn(std::int64_t overslept_ns, std::int64_t worked_ns) {
    // One tick that was held up says little of the next.
    work_ns_ += (std::min(worked_ns, 2 * budget_ns_) - work_ns_) / kWorkMemoryTicks;
    // These steps balance when one wake-up in 500 comes too late.
    margin_ns_ += overslept_ns > margin_ns_ ? kRiseNs : -kRiseNs / 500;
    margin_ns_ = std::max<std::int64_t>(std::min(margin_ns_, budget_ns_ - work_ns_), 0);
  }

 private:
  static constexpr std::int64_t kRiseNs = 4000;
  static constexpr std::int64_t kWorkMemoryTicks = 64;

  std::int64_t budget_ns_;
  std::int64_t work_ns_ = 0;
  std::int64_t margin_ns_ = 0;
};

}  // namespace motord
