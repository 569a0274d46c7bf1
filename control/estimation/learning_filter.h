#pragma once

#include <Eigen/Core>

#include "control/estimation/shaft_filter.h"
#include "control/networks/recursive_lm.h"

namespace motord::control {

// A ShaftFilter whose surprises also train the network that predicts its acceleration.
//
// The gradient is carried through the filter, so the weights learn only from what the filter could
// not absorb by itself: a constant load teaches nothing, and neither does a constant speed.
template <int Weights>
class LearningFilter {
 public:
  using Gradient = Vector<Weights>;

  explicit LearningFilter(const Gradient& prior_variance)
      : learner_({.prior_variance = prior_variance}) {}

  // `gradient` is that of the acceleration by the weights.
  void predict(double accel_pu_s, const Gradient& gradient, double dt_s) {
    filter_.predict(accel_pu_s, dt_s);
    const Gradient accel = gradient + sensitivity_.col(2);
    sensitivity_.col(0) += dt_s * (sensitivity_.col(1) + dt_s / 2 * accel);
    sensitivity_.col(1) += dt_s * accel;
  }

  // Corrects the state. Returns the change of weights, which is zero unless `learn`.
  Gradient correct(const PositionFix& fix, bool learn) {
    const auto surprise = filter_.compare(fix);
    if (!surprise) return Gradient::Zero();
    learn = learn && surprise->timed;
    const Gradient gradient = product(sensitivity_, surprise->observes);
    const auto correction = filter_.correct(*surprise, learn ? learner_.aim(gradient) : 0);
    sensitivity_.col(0) -= gradient * correction.gain(0);
    sensitivity_.col(1) -= gradient * correction.gain(1);
    sensitivity_.col(2) -= gradient * correction.gain(2);
    return learn ? learner_.step(surprise->error, correction.variance) : Gradient::Zero();
  }

  // Moves the state to where it would be had the weights always been so.
  void accept(const Gradient& change) { filter_.shift(sensitivity_.transpose() * change); }

  // Takes over another filter's state, with a gradient that has long been constant.
  void start_from(const ShaftFilter& filter, const Gradient& gradient) {
    filter_ = filter;
    sensitivity_.setZero();
    sensitivity_.col(2) = -gradient;
  }

  ShaftFilter& filter() { return filter_; }
  [[nodiscard]] const ShaftFilter& filter() const { return filter_; }
  RecursiveLm<Weights>& learner() { return learner_; }

 private:
  ShaftFilter filter_;
  RecursiveLm<Weights> learner_;
  Eigen::Matrix<double, Weights, 3> sensitivity_ = Eigen::Matrix<double, Weights, 3>::Zero();
};

}  // namespace motord::control
