#include "control/estimation/identifier.h"

#include <algorithm>
#include <cmath>

namespace motord::control {
namespace {

// Signals are scaled to stay where tanh is nearly linear.
constexpr double kCurrentScale = 1.0 / 16;
constexpr double kAccelScale = 1.0 / 8192;

// For the logarithm of the gain, the back-EMF and the friction.
const Vector<3> kIdentifierPrior(square(0.7), square(0.1), square(0.02));
const Vector<3> kIdentifierDriftPerS(square(0.12), square(0.03), square(0.002));

}  // namespace

Identifier::Identifier(const BenchScale& scale, const MotorModel& model)
    : scale_(scale), shaft_(kIdentifierPrior) {
  set_model(model, false);
}

void Identifier::set_model(const MotorModel& model, bool measured) {
  constexpr double kMeasuredShare = 0.15;
  tuned_ = model_ = model;
  ShaftFilter kept = filter();
  if (!std::isfinite(kept.speed_pu())) {
    kept = {};
    network_ = {};
    drive_ = predicted_pu_ = speed_pu_ = 0;
  }
  shaft_ = LearningFilter<3>(kIdentifierPrior * (measured ? square(kMeasuredShare) : 1));
  shaft_.start_from(kept, Vector<3>::Zero());
  set_weights();
}

void Identifier::resume(double gain_per_s, double back_emf, double friction) {
  model_.gain_per_s = std::clamp(gain_per_s, tuned_.gain_per_s / 30, tuned_.gain_per_s * 30);
  model_.back_emf = std::clamp(back_emf, tuned_.back_emf / 2, tuned_.back_emf * 3);
  model_.friction = std::clamp(friction, 0.0, tuned_.friction + 0.3);
  set_weights();
}

Identifier::Network::Input Identifier::input(double drive, double speed_pu,
                                             double friction_speed_pu) {
  return {drive, speed_pu, friction_speed_pu};
}
double Identifier::accel_pu_s(const Network& network) { return network.y()(0) / kAccelScale; }
void Identifier::shift_current(Network& network, double change) {
  network.shift_state(0, change * kCurrentScale);
}

// Back-EMF rises during the tick, which matters when a tick is long beside the motor.
double Identifier::tick_gain_per_s() const {
  return model_.gain_per_s / (1 + scale_.period_s / (2 * model_.time_constant_s()));
}

void Identifier::set_weights() {
  const double gain = tick_gain_per_s();
  shaft_.filter().set_gain(std::max(model_.gain_per_s, tuned_.gain_per_s));
  const double intake = lag_weight(scale_.period_s, model_.lag_s);
  // Any sharper, and friction would overshoot zero speed within one tick.
  const double friction_width_pu = std::max(0.002, 2 * gain * model_.friction * scale_.period_s);
  auto& weights = network_.weights;
  weights.j << 1 - intake, 0;
  weights.b.row(0) << intake * kCurrentScale, -intake * kCurrentScale * model_.back_emf, 0;
  weights.b.row(1) << 0, 0, 1 / friction_width_pu;
  weights.c << gain * kAccelScale / kCurrentScale, -gain * kAccelScale * model_.friction;
}

[[gnu::flatten]] void Identifier::update(const Interval& interval, const EncoderReading& encoder) {
  // With neither drive nor motion, nothing keeps the estimate of the load true.
  if (!interval.duty && encoder.at_rest()) shaft_.filter().reset(0);
  const double before_pu = filter().speed_pu();
  drive_ =
      interval.duty ? tuned_.drive_from(*interval.duty, before_pu) : model_.back_emf * before_pu;
  network_.step(input(drive_, before_pu, before_pu));
  const double accel = accel_pu_s(network_);

  // In closed loop the duty answers loads, which would pass for a property of the motor. The
  // reference knows nothing of them, so gradients are taken along it.
  const Reference path = interval.reference.value_or(
      Reference{.speed_pu = before_pu, .accel_pu_s = accel + filter().missed_accel_pu_s()});
  const double sign = std::clamp(path.speed_pu / 0.002, -1.0, 1.0);
  const double gain = tick_gain_per_s();
  shaft_.predict(accel, {path.accel_pu_s, -gain * path.speed_pu, -gain * sign}, interval.dt_s);
  predicted_pu_ = filter().speed_pu();

  const bool learning = interval.learn && interval.duty && encoder.timing.window_s > 0 &&
                        std::abs(path.accel_pu_s) > 0.02;
  if (learning) {
    // Only a change of acceleration tells the gain from a load, so only then is it open to doubt.
    constexpr double kJerkPuS2 = 10;
    const double excitation =
        interval.reference ? std::min(square(path.jerk_pu_s2 / kJerkPuS2), 1.0) : 0.1;
    shaft_.learner().drift(kIdentifierDriftPerS * excitation * interval.dt_s);
  }
  const Vector<3> change = shaft_.correct(encoder.fix, learning);
  if (learning) learn(change);

  // A shaft that gives no edge cannot be turning, whatever the model says.
  const double bound_pu =
      encoder.at_rest()
          ? 0
          : 3 / (std::max(encoder.timing.quiet_s - 1e-3, 1e-9) * scale_.counts_per_s_at_no_load());
  speed_pu_ = std::clamp(filter().speed_pu(), -bound_pu, bound_pu);
}

void Identifier::show(NetworkView& view) const {
  view.identified_pu = speed_pu_ == 0 ? 0 : predicted_pu_;
  // Current, friction and the unforeseen load, each as a duty.
  view.states = {network_.x()(0) / kCurrentScale, network_.z()(1) * model_.friction,
                 -filter().missed_accel_pu_s() / model_.gain_per_s};
  view.identifier_norm = network_.weights.c.norm() / kAccelScale * kCurrentScale;
}

void Identifier::learn(const Vector<3>& change) {
  const MotorModel before = model_;
  resume(before.gain_per_s * (1 + std::clamp(change(0), -0.2, 0.2)), before.back_emf + change(1),
         before.friction + change(2));

  const double gained = model_.gain_per_s / before.gain_per_s - 1;
  // A load is a torque, so the acceleration that it causes scales with the gain.
  shaft_.filter().shift({0, 0, gained * filter().missed_accel_pu_s()});
  shaft_.accept({gained, model_.back_emf - before.back_emf, model_.friction - before.friction});
}

}  // namespace motord::control
