#include "hw/sim/drivetrain.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace motord::hw {

void Drivetrain::configure(const SimConfig& config) {
  // The last gears and the bare shaft.
  constexpr double kOutputShare = 0.1;
  // The fan belongs to the load, so it does not change with the supply.
  if (fan_nm_s2_ == 0 || config.fan_nm != config_.fan_nm) {
    const double no_load_rad_s = config.supply_v / config.torque_constant_nm_a;
    // Without a supply there is no such speed, and the fan waits for one.
    fan_nm_s2_ = no_load_rad_s > 1e-3 ? config.fan_nm / (no_load_rad_s * no_load_rad_s) : 0;
  }
  config_ = config;
  const double total_kg_m2 = config.inertia_kg_m2 * config.inertia_scale;
  rotor_inertia_kg_m2_ = std::min(total_kg_m2, config.inertia_kg_m2) * (1 - kOutputShare);
  output_inertia_kg_m2_ = total_kg_m2 - rotor_inertia_kg_m2_;
  half_gap_rad_ = config.backlash_deg * std::numbers::pi / 360 * config.gear_ratio;
}

Drivetrain::Torques Drivetrain::on_rotor(double motor_torque_nm, double step_s) const {
  const double speed = rotor_.speed_rad_s;
  const double slip = speed / config_.stribeck_rad_s;
  const double sticking = std::abs(slip) < 5 ? std::exp(-slip * slip) : 0;
  // The mean over the step, or fast cogging would alias into a slow torque.
  const double sweep = config_.cogging_per_rev * speed * step_s / 2;
  const double cogging = std::sin(config_.cogging_per_rev * rotor_.angle_rad + sweep) /
                         (1 + sweep * sweep * (1.0 / 6 + sweep * sweep / 30));
  return {motor_torque_nm - config_.viscous_nm_s * speed - config_.cogging_nm * cogging,
          config_.coulomb_nm + std::max(config_.static_nm - config_.coulomb_nm, 0.0) * sticking};
}

Drivetrain::Torques Drivetrain::on_output(double step_s) const {
  const double speed = output_.speed_rad_s;
  double load_nm = config_.load_nm + fan_nm_s2_ * speed * std::abs(speed);
  if (config_.eccentric_nm != 0) {
    load_nm += config_.eccentric_nm *
               std::sin((output_.angle_rad + speed * step_s / 2) / config_.gear_ratio);
  }
  return {-load_nm / config_.gear_ratio, config_.drag_nm / config_.gear_ratio};
}

Drivetrain::Body Drivetrain::moved(const Body& body, Torques torques, double inertia_kg_m2,
                                   double step_s) {
  // About a million rpm. The encoder goes through every edge, so no load may be allowed more.
  constexpr double kFastestRadS = 1e5;
  const double per_nm = step_s / inertia_kg_m2;
  const double unbraked = body.speed_rad_s + torques.driving_nm * per_nm;
  const double braking = torques.friction_nm * per_nm;
  const double speed =
      std::clamp(unbraked - std::clamp(unbraked, -braking, braking), -kFastestRadS, kFastestRadS);
  return {body.angle_rad + (body.speed_rad_s + speed) / 2 * step_s, speed};
}

void Drivetrain::step(double motor_torque_nm, double step_s) {
  if (config_.jammed) {
    rotor_.speed_rad_s = output_.speed_rad_s = 0;
    return;
  }
  const Torques rotor_torques = on_rotor(motor_torque_nm, step_s);
  const Torques output_torques = on_output(step_s);
  // A body that would settle within the step is given the inertia to take all of it. Any lighter,
  // and it would overshoot by more each time.
  const double back_emf_nm_s = config_.torque_constant_nm_a * config_.torque_constant_nm_a /
                               (config_.resistance_ohm * config_.resistance_scale);
  const double least_rotor_kg_m2 = (back_emf_nm_s + config_.viscous_nm_s) * step_s;
  const double least_output_kg_m2 =
      2 * fan_nm_s2_ * std::abs(output_.speed_rad_s) / config_.gear_ratio * step_s;
  double play_rad = 0;
  if (half_gap_rad_ > 0) {
    const Body rotor =
        moved(rotor_, rotor_torques, std::max(rotor_inertia_kg_m2_, least_rotor_kg_m2), step_s);
    const Body output =
        moved(output_, output_torques, std::max(output_inertia_kg_m2_, least_output_kg_m2), step_s);
    play_rad = rotor.angle_rad - output.angle_rad;
    if (std::abs(play_rad) < half_gap_rad_) {
      rotor_ = rotor;
      output_ = output;
      return;
    }
  }
  const double inertia = rotor_inertia_kg_m2_ + output_inertia_kg_m2_;
  const double momentum =
      rotor_inertia_kg_m2_ * rotor_.speed_rad_s + output_inertia_kg_m2_ * output_.speed_rad_s;
  rotor_ = moved({rotor_.angle_rad, momentum / inertia},
                 {rotor_torques.driving_nm + output_torques.driving_nm,
                  rotor_torques.friction_nm + output_torques.friction_nm},
                 std::max(inertia, least_rotor_kg_m2 + least_output_kg_m2), step_s);
  output_ = {rotor_.angle_rad - std::copysign(half_gap_rad_, play_rad), rotor_.speed_rad_s};
}

}  // namespace motord::hw
