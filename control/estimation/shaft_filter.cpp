#include "control/estimation/shaft_filter.h"

#include <algorithm>
#include <cmath>

#include "control/bench_scale.h"

namespace motord::control {

inline Eigen::Vector3d ShaftFilter::Covariance::times(const Eigen::Vector3d& u) const {
  return {xx * u(0) + xv * u(1) + xa * u(2), xv * u(0) + vv * u(1) + va * u(2),
          xa * u(0) + va * u(1) + aa * u(2)};
}

inline void ShaftFilter::Covariance::add(const Eigen::Vector3d& u, double scale) {
  xx += scale * u(0) * u(0);
  xv += scale * u(0) * u(1);
  xa += scale * u(0) * u(2);
  vv += scale * u(1) * u(1);
  va += scale * u(1) * u(2);
  aa += scale * u(2) * u(2);
}

void ShaftFilter::reset(double speed_pu) {
  state_ << 0, speed_pu, 0;
  covariance_ = {.xx = square(1e-4), .vv = square(0.01), .aa = square(0.3)};
  restlessness_ = 1;
}

void ShaftFilter::predict(double accel_pu_s, double dt_s) {
  // The first two rows of the transition F; the third leaves the acceleration as it is.
  const auto position = [&](double x, double v, double a) {
    return x + dt_s * v + dt_s * dt_s / 2 * a;
  };
  const auto speed = [&](double v, double a) { return v + dt_s * a; };
  state_(0) = position(state_(0), state_(1), state_(2) + accel_pu_s);
  state_(1) = speed(state_(1), state_(2) + accel_pu_s);

  // P ← F P Fᵀ
  Covariance& p = covariance_;
  p.aa += restlessness_ * dt_s;
  const double xx = position(p.xx, p.xv, p.xa);
  const double xv = position(p.xv, p.vv, p.va);
  const double xa = position(p.xa, p.va, p.aa);
  const double va = speed(p.va, p.aa);
  p = {position(xx, xv, xa), speed(xv, xa), xa, speed(speed(p.vv, p.va), va), va, p.aa};
  predicted_accel_pu_s_ = accel_pu_s;
  untimed_s_ += dt_s;
}

std::optional<ShaftFilter::Surprise> ShaftFilter::compare(const PositionFix& fix) {
  state_(0) -= fix.advance;
  const double width = fix.cell_high - fix.cell_low;
  // After a freeze an edge can be seconds old. Reaching back so far would round the covariance
  // below zero, so such an edge tells only the cell.
  constexpr double kOldestFixS = 0.1;
  if (fix.fresh && fix.mean_square_age_s2 < square(kOldestFixS)) {
    // A Hall sensor switches at a slightly different place on the way back.
    if (fix.reversed) covariance_.xx += square(0.1 * width);
    const Eigen::Vector3d observes(1, -fix.mean_age_s, fix.mean_square_age_s2 / 2);
    const double expected = observes.dot(state_) + observes(2) * predicted_accel_pu_s_;
    return Surprise{observes, fix.mean_position - expected, fix.variance, true};
  }

  // No edge came, so the shaft is still in its cell. That is news only if the prediction has left
  // the cell, or has become vaguer than the cell is wide.
  const Eigen::Vector3d observes(1, 0, 0);
  const double doubt = std::sqrt(covariance_.xx);
  if (doubt > width / 2) {
    return Surprise{observes, fix.cell_low + width / 2 - state_(0), square(width / 2), false};
  }
  constexpr double kDeliveryS = 100e-6;
  const double margin = 2 * std::sqrt(fix.variance) + kDeliveryS * std::abs(state_(1));
  const double beyond = state_(0) - std::clamp(state_(0), fix.cell_low + std::min(fix.slack, 0.0),
                                               fix.cell_high + std::max(fix.slack, 0.0));
  if (std::abs(beyond) <= margin) return std::nullopt;
  return Surprise{observes, -beyond - std::copysign(doubt / 2, beyond),
                  square(margin) + square(doubt) / 2, false};
}

// A surprise far beyond the noise is a sudden load. Expecting one all the time would make the
// estimate noisy, so doubt is raised only now, and only as far as it takes to explain it.
void ShaftFilter::allow_for_load_step(const Surprise& surprise, double excess_variance) {
  // The most that one fix may put down to a load, as a share of the stall torque.
  constexpr double kStepDuty = 0.05;
  // It came some time before the edge that last seemed right.
  const double age_s = 1e-3 + std::min(untimed_s_, 0.03);
  const Eigen::Vector3d effect(age_s * age_s / 2, age_s, 1);
  const double seen = std::max(surprise.observes.dot(effect), effect(0) / 4);
  const double step_variance =
      std::min(excess_variance / square(seen), square(kStepDuty * gain_per_s_));
  covariance_.add(effect, step_variance);
  // What no load could explain is the encoder's doing: an edge that is late, lost or miscounted.
  covariance_.xx += excess_variance - step_variance * square(seen);
}

[[gnu::flatten]] ShaftFilter::Correction ShaftFilter::correct(const Surprise& surprise,
                                                              double model_variance) {
  constexpr double kStepSigmas = 4;
  Eigen::Vector3d spread = covariance_.times(surprise.observes);
  double total = surprise.observes.dot(spread) + surprise.noise;
  const double expected_variance = total + model_variance;
  const double excess_variance = square(surprise.error / kStepSigmas) - expected_variance;
  if (excess_variance > 0) {
    allow_for_load_step(surprise, excess_variance);
    spread = covariance_.times(surprise.observes);
    total = surprise.observes.dot(spread) + surprise.noise;
  }
  if (surprise.timed) {
    // Surprises that keep their sign mean that the filter lags; ones that alternate, that it is
    // following noise.
    constexpr double kAdaptRate = 0.12;
    constexpr double kAdaptBias = 0.15;
    constexpr double kLeastRestlessness = 0.03;
    constexpr double kMostRestlessness = 3000;
    const double score = std::clamp(surprise.error / std::sqrt(expected_variance), -2.0, 2.0);
    restlessness_ =
        std::clamp(restlessness_ * (1 + kAdaptRate * (score * previous_score_ - kAdaptBias)),
                   kLeastRestlessness, kMostRestlessness);
    previous_score_ = score;
    untimed_s_ = 0;
  }

  const Eigen::Vector3d gain = spread / total;
  state_ += gain * surprise.error;
  covariance_.add(gain, -total);
  return {gain, total};
}

}  // namespace motord::control
