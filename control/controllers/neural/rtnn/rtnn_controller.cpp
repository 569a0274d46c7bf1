#include "control/controllers/neural/rtnn/rtnn_controller.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "control/controllers/neural/learned_weights.h"

namespace motord::control {

RtnnController::RtnnController(const BenchScale& scale)
    : scale_(scale),
      feedforward_(tuned_, scale),
      feedback_(tuned_, scale.period_s),
      shaft_(feedforward_.prior_variance(features_)),
      ripple_(scale.counts_per_rotor_rev) {}

void RtnnController::configure(const ControlConfig& config) {
  if (config.rtnn == features_) return;
  features_ = config.rtnn;
  shaft_.learner() =
      RecursiveLm<FeedforwardNetwork::kNeurons>({feedforward_.prior_variance(features_)});
}

void RtnnController::forget(const MotorModel& model) {
  tuned_ = model;
  feedforward_ = FeedforwardNetwork(model, scale_);
  feedback_ = FeedbackNetwork(model, scale_.period_s);
  shaft_.learner() =
      RecursiveLm<FeedforwardNetwork::kNeurons>({feedforward_.prior_variance(features_)});
  ripple_ = RippleFinder(scale_.counts_per_rotor_rev);
  guard_ = {};
}

ControlOutput RtnnController::start(const ControlInput& input) {
  const Identifier& identifier = input.identifier;
  const ShaftFilter& known = identifier.filter();
  feedforward_drive_ = feedforward_drive(input);
  reference_pu_ = input.reference.speed_pu;
  predicted_pu_ = known.speed_pu();

  departure_.weights = identifier.network().weights;
  const double drive = identifier.drive();
  departure_.settle(
      Identifier::input(drive - feedforward_drive_, known.speed_pu() - reference_pu_, 0));
  current_gradient_ = feedforward_.gradient();
  shaft_.start_from(known, -identifier.tick_gain_per_s() * current_gradient_);
  // The same load, as seen from the reference instead of from the identifier's motor.
  Identifier::Network settled = identifier.network();
  settled.settle(Identifier::input(drive, known.speed_pu(), known.speed_pu()));
  shaft_.filter().shift({0, 0,
                         Identifier::accel_pu_s(settled) - Identifier::accel_pu_s(departure_) -
                             input.reference.accel_pu_s});

  ControlOutput output = to_duty(feedback_.start(feedback_state(input)));
  const bool from_rest = input.previous_duty == 0;
  handover_duty_ = from_rest ? 0 : input.previous_duty - output.duty();
  output.feedback += handover_duty_;
  guard_.start(output.feedback);
  return output;
}

ControlOutput RtnnController::step(const ControlInput& input) {
  constexpr double kHandoverS = 0.03;
  observe(input);
  if (learning_) look_for_ripple(input);
  feedforward_drive_ = feedforward_drive(input);
  ControlOutput output = to_duty(feedback_.step(feedback_state(input)));
  handover_duty_ *= 1 - lag_weight(input.dt_s, kHandoverS);
  output.feedback += handover_duty_;

  constexpr double kNoisePu = 1e-3;
  const bool tested = !steady() || std::abs(reference_pu_ - shaft_.filter().speed_pu()) > kNoisePu;
  if (learning_ && tested && !input.range.at_limit(output.duty())) {
    feedback_.learn(input.identifier.model(), input.identifier.tick_gain_per_s());
  }
  guard_.update(
      tuned_.drive_from(input.range.clamp(output.duty()), reference_pu_) - feedforward_drive_,
      reference_pu_ - shaft_.filter().speed_pu(), input.dt_s);
  return output;
}

[[gnu::flatten]] void RtnnController::observe(const ControlInput& input) {
  // Far from the reference, the neurons describe a motor that is somewhere else.
  constexpr double kNearPu = 0.05;
  const Identifier& identifier = input.identifier;
  const double before_pu = shaft_.filter().speed_pu();
  departure_.weights = identifier.network().weights;
  departure_.step(
      Identifier::input(identifier.drive() - feedforward_drive_, before_pu - reference_pu_, 0));
  current_gradient_ +=
      (1 - departure_.weights.j(0)) * (feedforward_.gradient() - current_gradient_);
  shaft_.predict(
      (input.reference.speed_pu - reference_pu_) / input.dt_s + Identifier::accel_pu_s(departure_),
      -identifier.tick_gain_per_s() * current_gradient_, input.dt_s);
  predicted_pu_ = shaft_.filter().speed_pu();
  reference_pu_ = input.reference.speed_pu;

  learning_ = input.learn && !guard_.chattering() && input.encoder.timing.window_s > 0 &&
              std::abs(reference_pu_ - predicted_pu_) < kNearPu;
  // A steady speed says nothing of any weight but those of angle. Hours of it would move the others
  // by the faintest bias, so they rest.
  steady_s_ = std::abs(input.reference.accel_pu_s) > 0.01 ? 0 : steady_s_ + input.dt_s;
  FeedforwardNetwork::Weights drift = feedforward_.drift_per_s() * input.dt_s;
  if (steady()) drift.head<FeedforwardNetwork::kPortableNeurons>().setZero();
  if (learning_) shaft_.learner().drift(drift);
  FeedforwardNetwork::Weights change = shaft_.correct(input.encoder.fix, learning_);
  if (learning_) {
    // Nor may a mix of weights that the reference never tests wander off.
    constexpr double kFadeS = 600;
    const auto before = feedforward_.weights();
    change += (feedforward_.start_weights() - before) * (input.dt_s / kFadeS);
    if (steady()) change.head<FeedforwardNetwork::kPortableNeurons>().setZero();
    feedforward_.set_weights(before + change);
    // Everything that was reckoned from the old weights moves with them, so the duty does not jump.
    const FeedforwardNetwork::Weights made = feedforward_.weights() - before;
    const double missed_before = shaft_.filter().missed_accel_pu_s();
    shaft_.accept(made);
    feedback_.rebase_load(shaft_.filter().missed_accel_pu_s() - missed_before);
    Identifier::shift_current(departure_, -current_gradient_.dot(made));
  }
}

void RtnnController::look_for_ripple(const ControlInput& input) {
  constexpr double kFastestRotorRadS = 50;
  const double rotor_rad_s =
      std::abs(reference_pu_) * scale_.no_load_rpm * scale_.gear_ratio * std::numbers::pi / 30;
  if (rotor_rad_s > kFastestRotorRadS || std::abs(input.reference.accel_pu_s) > 0.05) return;
  const int counts = scale_.counts_per_rotor_rev;
  const double angle_rad =
      2 * std::numbers::pi * static_cast<double>(input.encoder.count % counts) / counts;
  if (ripple_.update(reference_pu_ - shaft_.filter().speed_pu(), angle_rad,
                     rotor_rad_s * input.dt_s)) {
    feedforward_.forget_ripple();
  }
}

double RtnnController::feedforward_drive(const ControlInput& input) {
  // Where the shaft is within its count matters for a ripple, and on a coarse encoder.
  const double within_rev =
      (shaft_.filter().position() - input.encoder.fix.cell_low) * scale_.no_load_rpm / 60;
  return feedforward_.step(input.reference,
                           input.encoder.position_rev +
                               std::clamp(within_rev, 0.0, 1.3 / scale_.counts_per_output_rev()),
                           ripple_.order());
}

FeedbackNetwork::State RtnnController::feedback_state(const ControlInput& input) {
  const ShaftFilter& filter = shaft_.filter();
  constexpr double kSlowPu = 0.01;
  const double speed_pu = std::max({std::abs(reference_pu_), std::abs(filter.speed_pu()), kSlowPu});
  feedback_.schedule(input.identifier.tick_gain_per_s(),
                     1 / (speed_pu * scale_.counts_per_s_at_no_load()), guard_.share());
  return {.error_pu = reference_pu_ - filter.speed_pu(),
          .accel_error_pu_s = -Identifier::accel_pu_s(departure_) - filter.missed_accel_pu_s(),
          .missed_accel_pu_s = filter.missed_accel_pu_s()};
}

ControlOutput RtnnController::to_duty(double feedback_drive) const {
  // Through a coasting bridge's curve the speed feeds back too, so the guard applies to it.
  const double speed_pu = std::lerp(reference_pu_, shaft_.filter().speed_pu(), guard_.share());
  const double feedforward = tuned_.duty_for(feedforward_drive_, reference_pu_);
  return {feedforward,
          tuned_.duty_for(feedforward_drive_ + feedback_drive, speed_pu) - feedforward};
}

void RtnnController::show(NetworkView& view) const {
  view.identified_pu = predicted_pu_;
  view.feedforward_norm = feedforward_.norm();
  view.feedback_norm = feedback_.norm();
  view.gain_guard = guard_.share();
  view.learning = learning_;
}

void RtnnController::export_weights(LearnedWeights& weights) const {
  std::copy_n(feedforward_.weights().begin(), weights.feedforward.size(),
              weights.feedforward.begin());
  weights.feedback = {feedback_.weights()(0), feedback_.weights()(1)};
  weights.gain_guard = guard_.share();
  weights.ripple_order = ripple_.order();
}

void RtnnController::import_weights(const LearnedWeights& weights) {
  FeedforwardNetwork::Weights feedforward = FeedforwardNetwork::Weights::Zero();
  std::ranges::copy(weights.feedforward, feedforward.begin());
  feedforward_.set_weights(feedforward);
  feedback_.set_weights({weights.feedback[0], weights.feedback[1]});
  ripple_.resume(static_cast<int>(weights.ripple_order));
  guard_.resume(weights.gain_guard);
}

}  // namespace motord::control
