#include "control/controllers/neural/rtnn/feedforward_network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace motord::control {
namespace {

// The output and the linear neurons are scaled to stay where tanh is nearly linear.
constexpr double kDriveRange = 16;

enum FeedforwardInput : int { kBiasIn, kSpeedIn, kAccelIn, kJerkIn, kAngleIn };
enum FeedforwardNeuron : int { kSpeed, kAccel, kJerk, kFriction, kBreakaway, kFirstSpeedStep };

// In units of drive for each unit of a neuron's signal.
struct Expectation {
  double start;
  double spread;             // How far the truth may be from that, as a standard deviation...
  double wander_per_sqrt_s;  // ...and how fast it may change.
};

}  // namespace

FeedforwardNetwork::FeedforwardNetwork(const MotorModel& model, const BenchScale& scale)
    : lead_s_(model.lag_s + scale.period_s / 2),
      gear_ratio_(scale.gear_ratio),
      turn_rad_s_(scale.no_load_rpm * std::numbers::pi / 30),
      start_(Weights::Zero()) {
  auto& b = network_.weights.b;
  // A linear neuron gives only 1 / `range` of its signal.
  const auto expect = [&](int neuron, Expectation expectation, double range = 1) {
    start_(neuron) = expectation.start * range / kDriveRange;
    spread_(neuron) = expectation.spread * range / kDriveRange;
    wander_(neuron) = expectation.wander_per_sqrt_s * range / kDriveRange;
  };

  b(kSpeed, kSpeedIn) = 1 / kDriveRange;
  expect(kSpeed, {model.back_emf, 0.2, 0.03}, kDriveRange);
  b(kAccel, kAccelIn) = 1 / (model.gain_per_s * kDriveRange);
  // Looking ahead gives back-EMF a lead that it does not need.
  expect(kAccel, {1 - model.lag_s / model.time_constant_s(), 1, 0.1}, kDriveRange);
  b(kJerk, kJerkIn) = lead_s_ / (model.gain_per_s * kDriveRange);
  expect(kJerk, {0, 1, 0.1}, kDriveRange);
  b(kFriction, kSpeedIn) = 1 / 0.002;
  expect(kFriction, {model.friction, 0.01, 0.002});
  b(kBreakaway, kSpeedIn) = 1 / 0.01;
  expect(kBreakaway, {0, 0.005, 0.002});

  // Soft steps spread over the speeds, whose sum can be any smooth load curve.
  constexpr double kSpacingPu = 2.0 / kSpeedNeurons;
  for (int i = 0; i < kSpeedNeurons; ++i) {
    b(kFirstSpeedStep + i, kSpeedIn) = 1 / kSpacingPu;
    b(kFirstSpeedStep + i, kBiasIn) = (kSpeedNeurons - 1) / 2.0 - i;
    expect(kFirstSpeedStep + i, {0, 0.03, 0.003});
  }
  for (int i = 0; i < kAngleNeurons; ++i) {
    const double size = std::array{1.0, 0.5, 0.3, 0.3}[i / 2];
    b(kPortableNeurons + i, kAngleIn + i) = 1 / kDriveRange;
    expect(kPortableNeurons + i, {0, 0.04 * size, 0.005 * size}, kDriveRange);
  }
  set_weights(start_);
}

[[gnu::flatten]] double FeedforwardNetwork::step(const Reference& reference, double position_rev,
                                                 int ripple_order) {
  const Reference ahead = reference.after(lead_s_);
  const double rad_s = turn_rad_s_ * reference.speed_pu;
  const auto phasor = [&](double cycles_a_turn) {
    const double cycles = position_rev * cycles_a_turn;
    return std::polar(1.0, 2 * std::numbers::pi * (cycles - std::floor(cycles)) +
                               cycles_a_turn * rad_s * lead_s_);
  };
  // A torque that repeats faster is smoothed by inertia, and would be confused with the encoder's
  // own errors.
  constexpr double kFastestAngleRadS = 180;
  constexpr double kFastestRippleRadS = 600;
  const auto fade = [&](double cycles_a_turn, double fastest_rad_s) {
    return 1 / (1 + square(square(
                        square(cycles_a_turn * rad_s / std::min(fastest_rad_s, 1 / lead_s_)))));
  };
  const std::complex<double> turn = phasor(1);
  const std::complex<double> once = turn * fade(1, kFastestAngleRadS);
  const std::complex<double> twice = turn * turn * fade(2, kFastestAngleRadS);
  const std::complex<double> thrice = turn * turn * turn * fade(3, kFastestAngleRadS);
  const double ripple_fade =
      ripple_order == 0 ? 0 : fade(ripple_order * gear_ratio_, kFastestRippleRadS);
  const std::complex<double> ripple =
      ripple_fade > 1e-4 ? phasor(ripple_order * gear_ratio_) * ripple_fade : 0;

  decltype(network_)::Input input;
  input << 1, ahead.speed_pu, ahead.accel_pu_s, ahead.jerk_pu_s2, once.imag(), once.real(),
      twice.imag(), twice.real(), thrice.imag(), thrice.real(), ripple.imag(), ripple.real();
  return network_.step(input)(0) * kDriveRange;
}

void FeedforwardNetwork::forget_ripple() { network_.weights.c.tail<2>().setZero(); }

FeedforwardNetwork::Weights FeedforwardNetwork::gradient() const {
  return network_.output_gradient() * kDriveRange;
}

void FeedforwardNetwork::set_weights(const Weights& weights) {
  constexpr double kMostSpreads = 20;
  network_.weights.c = weights.cwiseMax(start_ - kMostSpreads * spread_)
                           .cwiseMin(start_ + kMostSpreads * spread_)
                           .transpose();
}

FeedforwardNetwork::Weights FeedforwardNetwork::prior_variance(const RtnnFeatures& features) const {
  Weights variance = spread_.cwiseAbs2();
  if (!features.speed_neurons) variance.segment<kSpeedNeurons>(kFirstSpeedStep).setZero();
  if (!features.angle_neurons) variance.segment<kAngleNeurons - 2>(kPortableNeurons).setZero();
  if (!features.ripple_neurons) variance.tail<2>().setZero();
  return variance;
}

FeedforwardNetwork::Weights FeedforwardNetwork::drift_per_s() const { return wander_.cwiseAbs2(); }

}  // namespace motord::control
