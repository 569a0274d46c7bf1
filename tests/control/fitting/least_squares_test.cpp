#include "control/fitting/least_squares.h"

#include <gtest/gtest.h>

namespace motord::control {
namespace {

TEST(LeastSquares, FindsADecayAmongParametersThatSayNothing) {
  const Eigen::ArrayXd time = Eigen::ArrayXd::LinSpaced(500, 0, 4);
  // The first has no effect, and the last two have the same one.
  const auto errors = [&](const Eigen::VectorXd& x, Eigen::VectorXd& result) {
    result = x(1) * (-x(2) * time).exp() + x(3) + x(4) - (2 * (-0.7 * time).exp() + 0.25);
  };
  const LeastSquaresFit fit = least_squares(errors, time.size(), Eigen::VectorXd::Ones(5));
  EXPECT_EQ(fit.parameters(0), 1);
  EXPECT_NEAR(fit.parameters(1), 2, 1e-6);
  EXPECT_NEAR(fit.parameters(2), 0.7, 1e-6);
  EXPECT_NEAR(fit.parameters(3) + fit.parameters(4), 0.25, 1e-6);
  EXPECT_LT(fit.sum_of_squares, 1e-10);
}

TEST(LeastSquares, GivesTheSumOfSquaresThatRemains) {
  const auto errors = [](const Eigen::VectorXd& x, Eigen::VectorXd& result) {
    result = x(0) - Eigen::Array3d(0, 0, 0.3);
  };
  const LeastSquaresFit fit = least_squares(errors, 3, Eigen::VectorXd::Zero(1));
  EXPECT_NEAR(fit.parameters(0), 0.1, 1e-6);
  EXPECT_NEAR(fit.sum_of_squares, 0.06, 1e-9);
}

TEST(LeastSquares, EndsWhereTheCallerGivesUp) {
  const auto errors = [](const Eigen::VectorXd& x, Eigen::VectorXd& result) {
    result = x.array() - 100;
  };
  double gains = 0;
  const auto is_futile = [&](const LeastSquaresFit& so_far, double last_gain) {
    gains += last_gain;
    return so_far.parameters(0) > 2;
  };
  const LeastSquaresFit fit = least_squares(errors, 1, Eigen::VectorXd::Zero(1), is_futile);
  EXPECT_GT(fit.parameters(0), 2);
  EXPECT_LT(fit.parameters(0), 10);
  EXPECT_NEAR(fit.sum_of_squares + gains, 100 * 100, 1e-6);
}

}  // namespace
}  // namespace motord::control
