#include "control/analysis/tracking_score.h"

#include <algorithm>
#include <cmath>

namespace motord::control {
namespace {

constexpr double kSettledShare = 0.02;

}  // namespace

void TrackingScore::add(const Point& point) {
  if (!previous_ || point.setpoint != previous_->setpoint ||
      point.closed_loop != previous_->closed_loop) {
    if (previous_) count_step(figures_);
    // A ramp or a sine changes the setpoint every tick, by about as much as the tick before.
    const double size = point.setpoint - (previous_ ? previous_->setpoint : point.reference);
    const bool gliding =
        previous_ && previous_->t_s == step_.start_s && std::abs(size) < 10 * std::abs(step_.size);
    step_ = {.start_s = point.t_s,
             .size = size,
             .jump = point.closed_loop && !gliding && size != 0,
             .unsettled_until_s = point.t_s};
  }
  const double beyond = std::copysign(1.0, step_.size) * (point.speed - point.setpoint);
  step_.overshoot = std::max(step_.overshoot, beyond);
  if (std::abs(beyond) > kSettledShare * std::abs(step_.size)) step_.unsettled_until_s = point.t_s;

  const double error = point.closed_loop ? std::abs(point.reference - point.speed) : 0;
  figures_.peak_error = std::max(figures_.peak_error, error);
  if (previous_) {
    const double dt_s = point.t_s - previous_->t_s;
    figures_.duration_s += dt_s;
    figures_.integral_error += error * dt_s;
    square_error_s_ += error * error * dt_s;
    variation_ += std::abs(point.duty - previous_->duty);
  }
  previous_ = point;
}

void TrackingScore::count_step(TrackingFigures& figures) const {
  constexpr double kShortestS = 0.05;
  if (!step_.jump || previous_->t_s - step_.start_s < kShortestS) return;
  const double size = std::abs(step_.size);
  figures.overshoot_percent =
      std::max(figures.overshoot_percent.value_or(0), 100 * step_.overshoot / size);
  figures.settling_s =
      std::max(figures.settling_s.value_or(0), step_.unsettled_until_s - step_.start_s);
}

TrackingFigures TrackingScore::figures() const {
  TrackingFigures figures = figures_;
  if (figures.duration_s <= 0) return figures;
  count_step(figures);
  figures.rms_error = std::sqrt(square_error_s_ / figures.duration_s);
  figures.effort_per_s = variation_ / figures.duration_s;
  return figures;
}

}  // namespace motord::control
