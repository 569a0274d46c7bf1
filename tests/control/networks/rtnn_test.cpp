#include "control/networks/rtnn.h"

#include <gtest/gtest.h>

#include <Eigen/LU>
#include <limits>
#include <random>

#include "control/networks/backpropagation.h"
#include "control/networks/recursive_lm.h"

namespace motord::control {
namespace {

template <int Size>
Vector<Size> drawn(std::mt19937& random, double most) {
  std::uniform_real_distribution<double> uniform(-most, most);
  return Vector<Size>::NullaryExpr([&] { return uniform(random); });
}

TEST(QuickTanh, IsTanhToRounding) {
  for (int step = -30'000; step <= 30'000; ++step) {
    ASSERT_NEAR(quick_tanh(step * 1e-3), std::tanh(step * 1e-3), 5e-16) << step;
  }
  EXPECT_EQ(quick_tanh(-HUGE_VAL), -1);
  EXPECT_TRUE(std::isnan(quick_tanh(NAN)));
}

TEST(Rtnn, FollowsItsEquations) {
  Rtnn<1, 1> network;
  network.weights.j << 0.5;
  network.weights.b << 2;
  network.weights.c << 0.7;
  network.step(Vector<1>(0.3));
  EXPECT_NEAR(network.step(Vector<1>(-0.1))(0), std::tanh(0.7 * std::tanh(0.5 * 0.6 - 0.2)), 1e-14);
  EXPECT_NEAR(network.step(Vector<1>(1e300))(0), std::tanh(0.7), 1e-14);
}

TEST(Rtnn, GradientsMatchFiniteDifferences) {
  using Network = Rtnn<3, 4, 2>;
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Network network;
    network.weights.add(drawn<Network::kWeightCount>(random, 0.9));
    for (int tick = 0; tick < 5; ++tick) network.step(drawn<3>(random, 1));
    const Network before = network;
    const Network::Input input = drawn<3>(random, 1);
    const Network::Output error = drawn<2>(random, 1);
    network.step(input);
    const Network::Flat gradient = network.backpropagate(error).flat();
    for (int i = 0; i < Network::kWeightCount; ++i) {
      const auto nudged = [&](double by) {
        Network other = before;
        other.weights.add(Network::Flat::Unit(i) * by);
        return error.dot(other.step(input));
      };
      EXPECT_NEAR(gradient(i), (nudged(1e-6) - nudged(-1e-6)) / 2e-6, 1e-8);
    }
    EXPECT_TRUE(
        network.output_gradient(1).isApprox(network.backpropagate({0, 1}).c.row(1).transpose()));
  }
}

using Small = Rtnn<1, 2>;

// The mean square error, late in training, of a network that learns a first-order lag.
template <class Train>
double error_after(int steps, Train train) {
  std::mt19937 random(2);
  Small network;
  network.weights.add(drawn<Small::kWeightCount>(random, 0.5));
  double plant = 0;
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    const Vector<1> input = drawn<1>(random, 0.5);
    plant = 0.7 * plant + 0.3 * input(0);
    const double error = plant - network.step(input)(0);
    train(network, error);
    if (step >= steps - 100) sum += error * error / 100;
    EXPECT_LT(network.weights.j.cwiseAbs().maxCoeff(), 1);
  }
  return sum;
}

double backpropagation_error(int steps, double rate) {
  Backpropagation<Small> trainer;
  return error_after(steps, [&](Small& network, double error) {
    trainer.train(network, Vector<1>(error), {rate, 0.5});
  });
}

TEST(Rtnn, BackpropagationLearnsAndItsRateBoundKeepsItStable) {
  EXPECT_GT(backpropagation_error(5000, 0), 5e-3);
  EXPECT_LT(backpropagation_error(5000, 0.2), 1e-4);
  EXPECT_LT(backpropagation_error(5000, 1e6), 1e-3);
}

TEST(Rtnn, LevenbergMarquardtLearnsFasterThanBackpropagation) {
  RecursiveLm<Small::kWeightCount> trainer({Small::Flat::Constant(100), 0.98, 1e-4});
  const double error = error_after(400, [&](Small& network, double miss) {
    trainer.aim(network.backpropagate(Vector<1>(1.0)).flat());
    network.weights.add(trainer.step(miss));
  });
  EXPECT_LT(error, backpropagation_error(400, 0.2) / 5);
}

TEST(RecursiveLm, MatchesTheTwoColumnFormula) {
  const double forgetting = 0.97;
  const double damping = 0.2;
  std::mt19937 random(3);
  RecursiveLm<3> trainer({Vector<3>::Constant(5), forgetting, damping});
  Eigen::Matrix3d p = 5 * Eigen::Matrix3d::Identity();
  for (int step = 0; step < 20; ++step) {
    Eigen::Matrix<double, 3, 2> omega;
    omega << drawn<3>(random, 1), Vector<3>::Unit(step % 3);
    const Eigen::Matrix2d s =
        Eigen::Matrix2d(Eigen::Vector2d(forgetting, forgetting / damping).asDiagonal()) +
        omega.transpose() * p * omega;
    p = (p - p * omega * s.inverse() * omega.transpose() * p).eval() / forgetting;
    trainer.aim(omega.col(0));
    EXPECT_TRUE(trainer.step(0.3).isApprox(p * omega.col(0) * 0.3, 1e-9));
    EXPECT_TRUE(trainer.covariance().isApprox(p, 1e-9));
  }
}

TEST(RecursiveLm, RefusesANonFiniteError) {
  RecursiveLm<2> trainer({});
  trainer.aim({1, 1});
  EXPECT_TRUE(trainer.step(std::numeric_limits<double>::quiet_NaN()).isZero());
  EXPECT_TRUE(trainer.covariance().isIdentity());
}

}  // namespace
}  // namespace motord::control
