#include "daemon/tick/speed_loop.h"

#include <algorithm>
#include <cmath>

#include "control/controllers/controller_table.h"

namespace motord {
namespace {

// The models are good for only so long a step; the filters' corrections do the rest.
constexpr double kLongestStepS = 0.02;

}  // namespace

SpeedLoop::SpeedLoop(const TickConfig& config)
    : scale_(config.scale),
      assumed_model_(config.model),
      identifier_(config.scale, config.model),
      shaper_(config.scale.period_s),
      selected_(config.controller) {
  for (const auto& kind : control::controller_kinds()) controllers_.push_back(kind.make(scale_));
  configure(config.live);
  forget();
}

void SpeedLoop::configure(const LiveConfig& live) {
  live_ = live;
  LiveConfig used = live;
  if (trial_) {
    used.learning = used.safety.pid_takes_over = true;
    used.reference = {.max_accel_pu_s = 10, .bandwidth_rad_s = 60};
    used.control.pid = trial_->pid;
  }
  used.control.neuro = neuro_.value_or(control::NeuroNetwork{});
  learning_ = used.learning;
  pid_takes_over_ = used.safety.pid_takes_over;
  shaper_.configure(used.reference);
  for (const auto& controller : controllers_) controller->configure(used.control);
}

void SpeedLoop::begin_trial(const control::PidGains& pid) {
  trial_ = {pid, trial_ ? trial_->users_controller : selected_};
  configure(live_);
}

void SpeedLoop::end_trial() {
  if (trial_) select(trial_->users_controller);
  trial_.reset();
  configure(live_);
}

void SpeedLoop::select(std::size_t controller) {
  if (controller != selected_) started_ = false;
  selected_ = controller;
}

control::Tuning SpeedLoop::tuning() const {
  control::LearnedWeights weights{.identifier = {identifier_.model().gain_per_s,
                                                 identifier_.model().back_emf,
                                                 identifier_.model().friction}};
  for (const auto& controller : controllers_) controller->export_weights(weights);
  return {tuned_model_, neuro_, weights};
}

void SpeedLoop::set_tuning(const control::Tuning& tuning) {
  tuned_model_ = tuning.model;
  neuro_ = tuning.neuro;
  configure(live_);
  identifier_.set_model(tuned_model_.value_or(assumed_model_), tuned_model_.has_value());
  if (tuning.weights) {
    const auto [gain_per_s, back_emf, friction] = tuning.weights->identifier;
    identifier_.resume(gain_per_s, back_emf, friction);
  }
  for (const auto& controller : controllers_) {
    controller->forget(model());
    if (tuning.weights) controller->import_weights(*tuning.weights);
  }
  started_ = false;
}

double SpeedLoop::dt_s(const Past& past) const {
  return std::min(static_cast<double>(past.periods) * scale_.period_s, kLongestStepS);
}

void SpeedLoop::estimate(const control::EncoderReading& encoder, const Past& past) {
  identifier_.update(
      {.dt_s = dt_s(past), .duty = past.duty, .reference = reference_, .learn = learning_},
      encoder);
}

[[gnu::flatten]] control::ControlOutput SpeedLoop::track(double setpoint_pu,
                                                         const control::EncoderReading& encoder,
                                                         const Past& past,
                                                         control::DutyRange range) {
  misbehaviour_ = Misbehaviour::kNone;
  if (reference_) {
    const auto periods = past.periods == 1 ? 1 : std::llround(dt_s(past) / scale_.period_s);
    for (auto missed = periods - 1; missed > 0; --missed) shaper_.step(setpoint_pu);
  } else {
    // Catch a shaft that is still turning at the speed that it has.
    const bool turning = encoder.timing.window_s > 0 && !encoder.timing.overdue;
    shaper_.reset(turning ? identifier_.speed_pu() : 0);
  }
  const control::Reference& reference = reference_.emplace(shaper_.step(setpoint_pu));

  const control::ControlInput input{.dt_s = dt_s(past),
                                    .reference = reference,
                                    .encoder = encoder,
                                    .identifier = identifier_,
                                    .previous_duty = past.duty.value_or(0),
                                    .range = range,
                                    .learn = learning_};
  control::Controller& controller = *controllers_[selected_];
  if (!started_) {
    started_ = true;
    const control::ControlOutput output = controller.start(input);
    watch_.reset(output.feedback);
    return output;
  }

  const control::ControlOutput output = controller.step(input);
  if (pid_takes_over_ && control::controller_kinds()[selected_].neural) {
    const auto drive_of = [&](double duty) {
      return model().drive_from(range.clamp(duty), reference.speed_pu);
    };
    misbehaviour_ =
        watch_.update({.duty = range.clamp(output.duty()),
                       .feedback_drive = drive_of(output.duty()) - drive_of(output.feedforward),
                       .error_pu = reference.speed_pu - encoder.speed_pu,
                       .limited = range.at_limit(output.duty())},
                      input.dt_s);
    if (misbehaviour_ != Misbehaviour::kNone) {
      controller.forget(model());
      select(control::kPidIndex);
    }
  }
  return output;
}

void SpeedLoop::release() {
  reference_.reset();
  misbehaviour_ = Misbehaviour::kNone;
  started_ = false;
}

control::NetworkView SpeedLoop::view() const {
  control::NetworkView view;
  identifier_.show(view);
  if (started_) controllers_[selected_]->show(view);
  return view;
}

}  // namespace motord
