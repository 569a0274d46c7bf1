#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hw/motor.h"

namespace motord {

// LinuxCNC's own `encoder` component, loaded from its encoder.so and called as its base and servo
// threads would call it. In virtual time neither thread is ever late. There can be only one.
class LinuxCncEncoder {
 public:
  LinuxCncEncoder(const std::string& module, double counts_per_rev, std::int64_t base_period_ns);

  // Samples the lines each base period up to `now_ns`, then gives the `velocity` pin in rpm.
  double rpm_at(std::int64_t now_ns, std::span<const hw::Edge> edges);

 private:
  std::int64_t base_period_ns_;
  std::int64_t sampled_ns_ = 0;
};

}  // namespace motord
