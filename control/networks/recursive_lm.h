#pragma once

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "control/networks/rtnn.h"

namespace motord::control {

// Recursive Levenberg–Marquardt: one second-order step on some weights for each scalar error.
//
//   Ω = [g, a unit vector that cycles]      S = λ diag(variance, 1/ρ) + ΩᵀPΩ
//   P ← (P − PΩS⁻¹ΩᵀP) / λ                  ΔW = P g e / variance
//
// Ω's two columns are taken one after the other, which gives the same P without an inverse.
template <int Size>
class RecursiveLm {
 public:
  struct Config {
    Vector<Size> prior_variance = Vector<Size>::Ones();
    double forgetting = 1;  // λ
    double damping = 0;     // ρ; bounds P where the gradient excites nothing.
  };

  explicit RecursiveLm(Config config) : config_(std::move(config)) { reset(); }

  void reset() { p_ = config_.prior_variance.asDiagonal(); }

  // Lets each weight wander by this variance, which is how learning stays alert. Doubt never
  // grows past the prior.
  void drift(const Vector<Size>& variance) {
    p_.diagonal() += variance.cwiseMin(config_.prior_variance - p_.diagonal()).cwiseMax(0.0);
  }

  // Takes the gradient for the next step. Returns the variance that the weights add to its error.
  double aim(const Vector<Size>& gradient) {
    if (config_.damping > 0) damp();
    direction_ = product(p_, gradient);
    spread_ = gradient.dot(direction_);
    return spread_;
  }

  // The change of weights for an error of this variance. A non-finite update is refused.
  Vector<Size> step(double error, double variance = 1) {
    const double total = config_.forgetting * variance + spread_;
    if (!std::isfinite(error * total) || spread_ < 0 || total <= 0) return Vector<Size>::Zero();
    shrink(direction_, total);
    if (config_.forgetting < 1) p_ *= 1 / config_.forgetting;
    return direction_ * (error / total);
  }

  [[nodiscard]] const Eigen::Matrix<double, Size, Size>& covariance() const { return p_; }

 private:
  // Both factors are the same vector, so P stays exactly symmetric.
  void shrink(const Vector<Size>& along, double total) {
    const Vector<Size> root = along / std::sqrt(total);
    for (int column = 0; column < Size; ++column) p_.col(column) -= root * root(column);
  }
  void damp() {
    shrink(p_.col(cycle_), config_.forgetting / config_.damping + p_(cycle_, cycle_));
    cycle_ = (cycle_ + 1) % Size;
  }

  Config config_;
  Eigen::Matrix<double, Size, Size> p_;
  Vector<Size> direction_ = Vector<Size>::Zero();
  double spread_ = 0;
  int cycle_ = 0;
};

}  // namespace motord::control
