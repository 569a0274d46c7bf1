#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace motord {

// How long the motor follows its command without word from the client.
class CommandTimeout {
 public:
  explicit CommandTimeout(double period_s) : period_s_(period_s) {}

  // Both count from the next call of advance.
  void set(std::optional<double> timeout_s) {
    timeout_ticks_.reset();
    if (timeout_s) timeout_ticks_ = std::llround(*timeout_s / period_s_);
    renew();
  }
  void renew() { unrenewed_ticks_ = -1; }

  void advance(std::int64_t periods) {
    unrenewed_ticks_ = unrenewed_ticks_ < 0 ? 0 : unrenewed_ticks_ + periods;
  }
  [[nodiscard]] bool lapsed() const {
    return timeout_ticks_ && unrenewed_ticks_ >= *timeout_ticks_;
  }

 private:
  double period_s_;
  std::optional<std::int64_t> timeout_ticks_;
  std::int64_t unrenewed_ticks_ = 0;
};

}  // namespace motord
