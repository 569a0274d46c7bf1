#include "daemon/settings/settings.h"

#include <cmath>

#include "control/controllers/controller_table.h"

namespace motord {

LiveConfig live_config(const Settings& settings) {
  LiveConfig live{.learning = settings.learning,
                  .reference = {.max_accel_pu_s = settings.max_accel_rpm_s / settings.no_load_rpm,
                                .bandwidth_rad_s = settings.bandwidth_rad_s},
                  .control = settings.control,
                  .safety = settings.safety};
  live.safety.overspeed_pu = settings.overspeed_rpm / settings.no_load_rpm;
  return live;
}

control::BenchScale bench_scale(const Settings& settings) {
  // Whole nanoseconds, so that the mathematics and the clock agree.
  return {.period_s = std::round(1e9 / settings.loop.rate_hz) / 1e9,
          .no_load_rpm = settings.no_load_rpm,
          .gear_ratio = settings.gear_ratio,
          .counts_per_rotor_rev = settings.counts_per_rev,
          .learn_edge_spacing = settings.learn_edge_spacing};
}

TickConfig tick_config(const Settings& settings) {
  control::MotorModel model;
  model.gain_per_s = 1 / (settings.time_constant_s * model.back_emf);
  if (settings.bridge_coasts) {
    // The supply opposes the current between pulses, so the duty counts double, beyond a half.
    model.gain_per_s *= 2;
    model.back_emf /= 2;
    model.friction /= 2;
    model.coast_gap = 0.5;
  }
  return {.scale = bench_scale(settings),
          .model = model,
          .invert_encoder = settings.invert_encoder,
          .invert_bridge = settings.invert_bridge,
          .controller = control::controller_index(settings.controller),
          .live = live_config(settings)};
}

}  // namespace motord
