#include "control/controllers/linear/pid.h"

#include <algorithm>
#include <cmath>

namespace motord::control {
namespace {

constexpr double kOldestReferenceS = 0.05;

}  // namespace

double pid_schedule(const PidGains& gains, double speed_rpm) {
  constexpr double kAtRest = 0.06;
  if (gains.full_gain_rpm <= 0) return 1;
  return std::min(1.0, kAtRest + std::abs(speed_rpm) / gains.full_gain_rpm);
}

// The measurement is a mean over a window in the past. Comparing it with the reference of that
// time keeps its age from passing for an error whenever the speed changes.
double Pid::reference_when_measured(const ControlInput& input) const {
  const double age_s = std::clamp(input.encoder.timing.age_s(), 0.0, kOldestReferenceS);
  const double age_ticks = gains_.compensate_age ? age_s / scale_.period_s : 0;
  const auto whole = static_cast<std::uint64_t>(age_ticks);
  const auto past = [&](std::uint64_t age) {
    return past_references_pu_[(ticks_ - age) % past_references_pu_.size()];
  };
  return past(whole) + (past(whole + 1) - past(whole)) * (age_ticks - static_cast<double>(whole));
}

Pid::Terms Pid::terms(const ControlInput& input) const {
  const double measured_pu = input.encoder.speed_pu;
  const double error_pu = reference_when_measured(input) - measured_pu;
  const double schedule =
      pid_schedule(gains_, std::max(std::abs(input.reference.speed_pu), std::abs(measured_pu)) *
                               scale_.no_load_rpm);

  const Reference ahead = input.reference.after(gains_.lead_s);
  double feedforward = gains_.speed_ff * ahead.speed_pu + gains_.accel_ff_s * ahead.accel_pu_s +
                       gains_.friction_ff * std::clamp(ahead.speed_pu / 0.002, -1.0, 1.0);
  feedforward += gains_.dead_zone_ff * std::clamp(feedforward / 0.01, -1.0, 1.0);
  // The derivative is of the measurement alone, so a step of the setpoint gives no kick.
  const double feedback = schedule * (gains_.kp * error_pu - gains_.kd_s * accel_pu_s_);
  return {error_pu, schedule, {feedforward, feedback}};
}

ControlOutput Pid::start(const ControlInput& input) {
  gains_ = next_gains_.value_or(gains_);
  next_gains_.reset();
  const auto oldest = static_cast<std::uint64_t>(kOldestReferenceS / scale_.period_s) + 1;
  for (std::uint64_t age = 0; age <= oldest; ++age) {
    past_references_pu_[(ticks_ - age) % past_references_pu_.size()] = input.reference.speed_pu;
  }
  filtered_speed_pu_ = input.encoder.speed_pu;
  accel_pu_s_ = stuck_s_ = 0;
  const ControlOutput output = terms(input).output;
  const bool from_rest = input.previous_duty == 0;
  integral_ = from_rest ? 0 : input.previous_duty - output.duty();
  return {output.feedforward, output.feedback + integral_};
}

[[gnu::flatten]] ControlOutput Pid::step(const ControlInput& input) {
  past_references_pu_[++ticks_ % past_references_pu_.size()] = input.reference.speed_pu;
  const double change_pu = lag_weight(input.dt_s, gains_.derivative_filter_s) *
                           (input.encoder.speed_pu - filtered_speed_pu_);
  filtered_speed_pu_ += change_pu;
  accel_pu_s_ = change_pu / input.dt_s;

  Terms now = terms(input);
  if (next_gains_) {
    const double before = now.output.duty();
    gains_ = *next_gains_;
    next_gains_.reset();
    now = terms(input);
    integral_ += before - now.output.duty();
  }
  integrate(input, now);
  return {now.output.feedforward, now.output.feedback + integral_};
}

void Pid::integrate(const ControlInput& input, const Terms& terms) {
  if (gains_.ki_per_s == 0) {
    // It holds only what made a change bumpless; that fades, to leave a true P or PD.
    constexpr double kFadeS = 0.2;
    integral_ *= 1 - lag_weight(input.dt_s, kFadeS);
    return;
  }
  const double full_rate_per_s = gains_.ki_per_s * terms.error_pu;
  double rate_per_s = full_rate_per_s;
  const bool stuck = input.encoder.timing.window_s == 0 || input.encoder.timing.overdue;
  stuck_s_ = stuck && input.reference.speed_pu != 0 ? stuck_s_ + input.dt_s : 0;
  if (terms.schedule < 1) {
    rate_per_s *= std::pow(terms.schedule, gains_.ki_schedule_power);
    // A stuck shaft cannot oscillate, so the schedule must not delay its breaking away.
    const double awaited_counts =
        stuck_s_ * std::abs(input.reference.speed_pu) * scale_.counts_per_s_at_no_load();
    if (awaited_counts > 8 && std::abs(rate_per_s) < 1) {
      rate_per_s = std::clamp(full_rate_per_s, -1.0, 1.0);
    }
  }

  // Anti-windup: the integral stops where the duty saturates. If it is already beyond that, it
  // drains back, though never so far as to pull the other way.
  const double room_up = input.range.high - terms.output.duty();
  const double room_down = input.range.low - terms.output.duty();
  integral_ = std::clamp(integral_ + rate_per_s * input.dt_s, std::min(room_down, integral_),
                         std::max(room_up, integral_));
  const double useful = std::clamp(integral_, std::min(room_down, 0.0), std::max(room_up, 0.0));
  integral_ += (useful - integral_) * lag_weight(input.dt_s, gains_.kp / gains_.ki_per_s);
}

}  // namespace motord::control
