#pragma once

#include <Eigen/Core>
#include <functional>

namespace motord::control {

// Fills in the residuals, already sized, for some parameters.
using Residuals =
    std::function<void(const Eigen::VectorXd& parameters, Eigen::VectorXd& residuals)>;

struct LeastSquaresFit {
  Eigen::VectorXd parameters;
  double sum_of_squares = 0;
};

// Asked after each step, with how much that took off the sum of squares. True ends the search.
using IsFutile = std::function<bool(const LeastSquaresFit& so_far, double last_gain)>;

// Levenberg–Marquardt with forward differences. Parameters should be of the order of one.
LeastSquaresFit least_squares(const Residuals& residuals, Eigen::Index residual_count,
                              Eigen::VectorXd start, const IsFutile& is_futile = nullptr);

}  // namespace motord::control
