#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "control/model/motor_model.h"

namespace motord::control {

// Delays a signal by any time, to a fraction of its period.
class DelayLine {
 public:
  DelayLine(double delay_s, double period_s, double before)
      : values_(static_cast<std::size_t>(delay_s / period_s) + 1, before),
        share_(delay_s / period_s - static_cast<double>(values_.size() - 1)) {}

  double step(double value) {
    const double older = values_[next_];
    values_[next_] = value;
    if (++next_ == values_.size()) next_ = 0;
    return values_[next_] + share_ * (older - values_[next_]);
  }

 private:
  std::vector<double> values_;
  double share_;
  std::size_t next_ = 0;
};

// A motor in a recording's own units:
//
//   lag_s x′ = gain (the delayed input, saturated and less its dead zone) + offset − x
//   time_constant_s y′ = x − y − friction sign y
struct PhysicalModel {
  double gain = 1;
  double time_constant_s = 0.1;
  double lag_s = 0;
  double delay_s = 0;
  double offset = 0;
  double friction = 0;  // The speed that it costs.
  double dead_zone = 0;
  double saturation = HUGE_VAL;  // A larger input does no more than this one.

  // The input that holds this speed.
  [[nodiscard]] double input_for(double speed) const {
    const double input =
        (speed - offset + (speed == 0 ? 0 : std::copysign(friction, speed))) / gain;
    return input == 0 ? 0 : input + std::copysign(dead_zone, input);
  }
};

// Steps the model from a steady speed.
class PhysicalRun {
 public:
  PhysicalRun(const PhysicalModel& model, double period_s, double speed)
      : model_(model),
        delay_(model.delay_s, period_s, model.input_for(speed)),
        lag_decay_(model.lag_s > 0 ? std::exp(-period_s / model.lag_s) : 0),
        lag_mean_((1 - lag_decay_) * model.lag_s / period_s),
        intake_(-std::expm1(-period_s / model.time_constant_s)),
        lagged_(speed + (speed == 0 ? 0 : std::copysign(model.friction, speed))),
        speed_(speed) {}

  double operator()(double input) {
    const double felt = std::clamp(delay_.step(input), -model_.saturation, model_.saturation);
    const double drive = model_.gain * beyond(felt, model_.dead_zone) + model_.offset;
    const double mean = drive + (lagged_ - drive) * lag_mean_;
    lagged_ = lagged_ * lag_decay_ + drive * (1 - lag_decay_);
    // Branches, and not a clamp: a fit runs this millions of times, and each speed awaits the last.
    const double kept = (1 - intake_) * speed_;
    const double forward = kept + intake_ * (mean - model_.friction);
    if (forward > 0) return speed_ = forward;
    return speed_ = std::min(kept + intake_ * (mean + model_.friction), 0.0);
  }

 private:
  static double beyond(double value, double zone) { return value - std::clamp(value, -zone, zone); }

  PhysicalModel model_;
  DelayLine delay_;
  double lag_decay_;
  double lag_mean_;
  double intake_;
  double lagged_;
  double speed_;
};

// Between a model from duty to rpm and the controllers' own, whose speeds are shares of
// no_load_rpm. Neither the delay, offset and saturation of the one nor the coasting bridge of the
// other carries over.
MotorModel to_motor_model(const PhysicalModel& model, double no_load_rpm);
PhysicalModel to_physical_model(const MotorModel& model, double no_load_rpm);

struct Datasheet {
  double supply_v = 0;
  double no_load_rpm = 0;  // At the output.
  double no_load_current_a = 0;
  double stall_current_a = 0;
  double gear_ratio = 1;
  double inertia_kg_m2 = 0;  // At the rotor.
  double inductance_h = 0;
};

struct MotorConstants {
  double resistance_ohm = 0;
  double torque_constant_nm_a = 0;
  double friction_nm = 0;
  PhysicalModel volts_to_rpm;
};
MotorConstants constants_from(const Datasheet& sheet);

}  // namespace motord::control
