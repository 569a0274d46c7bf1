#pragma once

#include <memory>

#include "api/json.h"

namespace motord {

// A histogram of durations, good to about 1% from a tenth of a microsecond to a second.
class DurationHistogram {
 public:
  DurationHistogram();
  DurationHistogram(const DurationHistogram&) = delete;
  DurationHistogram& operator=(const DurationHistogram&) = delete;
  ~DurationHistogram();

  void add(double duration_us);
  [[nodiscard]] double quantile_us(double share) const;
  // {median, p99, p999, max}
  [[nodiscard]] Json summary() const;
  // [[from_us, to_us, count], ...], ten a decade, without the empty ones at either end.
  [[nodiscard]] Json coarse_bins() const;

 private:
  struct Bins;
  std::unique_ptr<Bins> bins_;
  double count_ = 0;
  double max_us_ = 0;
};

}  // namespace motord
