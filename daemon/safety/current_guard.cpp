#include "daemon/safety/current_guard.h"

#include <algorithm>
#include <cmath>

namespace motord {

[[gnu::flatten]] control::DutyRange CurrentGuard::range(const SafetyConfig& config,
                                                        const control::MotorModel& model,
                                                        double speed_pu) const {
  const double emf = model.back_emf * speed_pu;
  const double most = config.max_current_a / config.stall_current_a;
  double low = model.duty_for(emf - most, speed_pu);
  double high = model.duty_for(emf + most, speed_pu);
  if (low > 0) low = std::max(low - relief_, 0.0);
  if (high < 0) high = std::min(high + relief_, 0.0);
  return {std::clamp(low, -config.max_duty, config.max_duty),
          std::clamp(high, -config.max_duty, config.max_duty)};
}

[[gnu::flatten]] void CurrentGuard::update(const SafetyConfig& config,
                                           const control::MotorModel& model, const Applied& applied,
                                           double dt_s) {
  const double emf = model.back_emf * applied.speed_pu;
  current_a_ = applied.bridge_open ? 0
                                   : (model.drive_from(applied.duty, applied.speed_pu) - emf) *
                                         config.stall_current_a;
  heat_ += control::lag_weight(dt_s, config.thermal_time_s) *
           (control::square(current_a_ / config.continuous_current_a) - heat_);
  relieve(applied, dt_s);
}

// To limit a braking current, the duty is held above what was asked. Were the back-EMF overrated,
// that duty would keep the motor running for ever, so it is let down until the shaft does slow.
void CurrentGuard::relieve(const Applied& applied, double dt_s) {
  constexpr double kLookS = 0.05;
  constexpr double kReliefStep = 0.03;
  const bool held_up = applied.duty * applied.speed_pu > 0 &&
                       (applied.duty - applied.wanted_duty) * applied.speed_pu > 0;
  held_s_ = held_up ? held_s_ + dt_s : 0;
  if (!held_up) relief_ = 0;
  if (held_s_ >= kLookS) {
    if (std::abs(applied.speed_pu) >= held_speed_pu_) relief_ += kReliefStep;
    held_s_ = 0;
  }
  if (held_s_ == 0) held_speed_pu_ = std::abs(applied.speed_pu);
}

}  // namespace motord
