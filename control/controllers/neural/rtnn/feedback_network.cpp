#include "control/controllers/neural/rtnn/feedback_network.h"

#include <algorithm>
#include <cmath>

#include "control/bench_scale.h"

namespace motord::control {
namespace {

// Signals are scaled to stay where tanh is nearly linear.
constexpr double kCorrectionRange = 64;
// The loop's bandwidth, times its whole lag.
constexpr double kBandwidthLags = 0.52;
// A heavy load would allow more duty for each unit of error, but it would be all noise.
constexpr double kMostGain = 30;

}  // namespace

FeedbackNetwork::FeedbackNetwork(const MotorModel& tuned, double period_s)
    : period_s_(period_s),
      tuned_gain_per_s_(tuned.gain_per_s),
      bandwidth_rad_s_(std::min(kBandwidthLags / (tuned.lag_s + period_s / 2 + 0.5e-3),
                                kMostGain * tuned.gain_per_s)),
      lag_share_(tuned.lag_s / (tuned.lag_s + period_s)),
      learner_({.prior_variance = Weights::Constant(square(0.2)),
                .forgetting = 1 - period_s / 5,
                .damping = 2 * period_s / 5 / square(0.2)}) {
  // A coasting bridge's gain changes many times over, and its curve is known only roughly.
  if (tuned.coast_gap > 0) bandwidth_rad_s_ *= 0.4;
  network_.weights.c << 1, 0.5, 1;
  schedule(tuned.gain_per_s, 0, 1);
}

void FeedbackNetwork::schedule(double gain_per_s, double edge_interval_s, double share) {
  // When edges are rare, so is news of the shaft.
  share /= 1 + bandwidth_rad_s_ * edge_interval_s;
  // More inertia would allow more gain, but behind backlash the rotor alone would then chatter.
  share *= std::min(1.0, gain_per_s / tuned_gain_per_s_);
  const double bandwidth_rad_s = share * bandwidth_rad_s_;
  constexpr double kLoadLag = 0.18;
  const double intake = lag_weight(period_s_, kLoadLag / bandwidth_rad_s);
  auto& weights = network_.weights;
  weights.j(2) = 1 - intake;
  weights.b.diagonal() << bandwidth_rad_s, share * lag_share_, -intake;
  weights.b.diagonal() /= gain_per_s * kCorrectionRange;
}

double FeedbackNetwork::start(const State& state) {
  network_.settle({state.error_pu, state.accel_error_pu_s, state.missed_accel_pu_s});
  drive_gradient_ = current_gradient_ = speed_gradient_ = Weights::Zero();
  drive_ = network_.y()(0) * kCorrectionRange;
  return step(state);
}

double FeedbackNetwork::step(const State& state) {
  const double drive =
      network_.step({state.error_pu, state.accel_error_pu_s, state.missed_accel_pu_s})(0) *
      kCorrectionRange;
  error_pu_ = state.error_pu;
  drive_change_ = drive - drive_;
  drive_ = drive;
  return drive;
}

void FeedbackNetwork::rebase_load(double missed_accel_change_pu_s) {
  const auto& weights = network_.weights;
  network_.shift_state(2, missed_accel_change_pu_s * weights.b(2, 2) / (1 - weights.j(2)));
}

[[gnu::flatten]] void FeedbackNetwork::learn(const MotorModel& model, double gain_per_s) {
  const auto& weights = network_.weights;
  const double per_error = weights.b(0, 0) * kCorrectionRange;
  const double per_accel = weights.b(1, 1) * kCorrectionRange;
  const Weights drive_gradient = network_.output_gradient().head<2>() * kCorrectionRange -
                                 weights.c(0) * per_error * speed_gradient_ -
                                 weights.c(1) * per_accel * gain_per_s * current_gradient_;

  // The price of variation at which, against noise alone, the scheduled gain is the best one.
  const double price = 1 / std::sqrt(4 * gain_per_s * period_s_ * square(per_error) * per_error);
  // Only errors of about this size or more move the weights much.
  constexpr double kTellingErrorPu = 0.01;
  const double variance = square(kTellingErrorPu) * 1e-3 / period_s_;
  learner_.aim(speed_gradient_);
  Weights change = learner_.step(error_pu_, variance);
  learner_.aim(price * (drive_gradient - drive_gradient_));
  change += learner_.step(-price * drive_change_, variance);
  set_weights(this->weights() + change);

  drive_gradient_ = drive_gradient;
  current_gradient_ += lag_weight(period_s_, model.lag_s) *
                       (drive_gradient - model.back_emf * speed_gradient_ - current_gradient_);
  speed_gradient_ += period_s_ * gain_per_s * current_gradient_;
}

// Every weight within these bounds gives a stable loop on the identified motor.
void FeedbackNetwork::set_weights(const Weights& weights) {
  network_.weights.c(0) = std::clamp(weights(0), 0.8, 1.6);
  network_.weights.c(1) = std::clamp(weights(1), 0.0, 1.0);
}

}  // namespace motord::control
