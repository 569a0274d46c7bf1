#include "control/controllers/neural/rtnn/ripple_finder.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace motord::control {
namespace {

// Below this, a slow drift of the error would pass for a ripple.
constexpr int kLowestOrder = 3;

}  // namespace

// The edges cannot tell a higher order from a lower one.
RippleFinder::RippleFinder(int counts_per_rotor_rev)
    : highest_order_(std::min(counts_per_rotor_rev / 2 - 1, kHighestOrder)) {}

void RippleFinder::resume(int order) {
  order_ = order >= kLowestOrder && order <= highest_order_ ? order : 0;
}

bool RippleFinder::update(double error_pu, double rotor_angle_rad, double turned_rad) {
  const std::complex<double> turn = std::polar(1.0, rotor_angle_rad);
  std::complex<double> term = error_pu * turned_rad;
  for (int order = 1; order <= highest_order_; ++order) sums_[order] += term *= turn;
  turned_rad_ += turned_rad;
  if (turned_rad_ < 2 * std::numbers::pi) return false;

  // One order must hold most of the power, two turns running.
  int strongest = 0;
  double total = 0;
  for (int order = kLowestOrder; order <= highest_order_; ++order) {
    total += std::norm(sums_[order]);
    if (std::norm(sums_[order]) > std::norm(sums_[strongest])) strongest = order;
  }
  const double power = std::norm(sums_[strongest]);
  if (power < total / 2) strongest = 0;
  sums_ = {};
  turned_rad_ = 0;
  const bool confirmed = std::exchange(candidate_, strongest) == strongest && strongest != 0;
  // Once its ripple is cancelled the order no longer shows, so only a worse ripple may replace it.
  if (!confirmed || power < order_power_) return false;
  order_power_ = power;
  return std::exchange(order_, strongest) != strongest;
}

}  // namespace motord::control
