#include "daemon/settings/setting_table.h"

#include "control/controllers/controller_table.h"
#include "daemon/settings/table_builder.h"

// The slot of one member of Settings.
#define AT(member) [](Settings& settings) { return slot_of(settings.member); }

namespace motord {
namespace {

using enum Change;

void declare_bench(TableBuilder& add) {
  add.number("motor.gear_ratio", AT(gear_ratio), 0.01, 1e5, kRestart,
             "Rotor turns for one turn of the output")
      .hardware_needs();
  add.number("motor.no_load_rpm", AT(no_load_rpm), 0.1, 2e5, kRestart,
             "Output speed at full duty; roughly right is enough")
      .hardware_needs();
  add.number("motor.stall_current_a", AT(safety.stall_current_a), 0.001, 1000, kRestart,
             "Current at full duty with the shaft held")
      .hardware_needs();
  add.number("motor.continuous_current_a", AT(safety.continuous_current_a), 1e-4, 1000, kLowerOnly,
             "Current that the winding can carry for ever")
      .follows("0.3 × motor.stall_current_a",
               [](const Settings& s) { return 0.3 * s.safety.stall_current_a; });
  add.number("motor.thermal_time_s", AT(safety.thermal_time_s), 0.1, 1e4, kLowerOnly,
             "Time constant of the winding's temperature");
  add.number("motor.time_constant_s", AT(time_constant_s), 0.002, 100, kRestart,
             "Mechanical time constant, assumed until an autotune");

  add.number("encoder.counts_per_rev", AT(counts_per_rev), 4, 65536, kRestart,
             "Edges of A and B together in one turn of the rotor; a multiple of 4")
      .hardware_needs();
  add.flag("encoder.invert", AT(invert_encoder), kRestart, "Count B leading A as positive");
  add.flag("encoder.learn_spacing", AT(learn_edge_spacing), kRestart,
           "Learn where each edge really lies, for a better `speed_rpm`");
  add.pin("encoder.a_pin", AT(hardware.encoder_a_pin), "GPIO of line A").hardware_needs();
  add.pin("encoder.b_pin", AT(hardware.encoder_b_pin), "GPIO of line B").hardware_needs();

  add.number("bridge.max_current_a", AT(safety.max_current_a), 0.001, 2000, kLowerOnly,
             "The estimated current is kept below this")
      .hardware_needs();
  add.number("bridge.max_duty", AT(safety.max_duty), 0.01, 1, kLowerOnly,
             "The duty is kept within this, either way");
  add.flag("bridge.invert", AT(invert_bridge), kRestart, "Swap the directions of the drive");
  add.flag("bridge.brake_on_stop", AT(safety.brake_on_stop), kLive,
           "Short the winding when stopped, instead of coasting");
  add.flag("bridge.coasts", AT(bridge_coasts), kRestart,
           "The bridge is open between pulses, as an L298N is with PWM on its enable pin");
  add.choice("bridge.wiring", AT(hardware.wiring), {"pwm-dir", "pwm-in1-in2", "dual-pwm"}, kRestart,
             "How the bridge is driven");
  add.pin("bridge.dir_pin", AT(hardware.direction_pin), "GPIO of the direction input, for pwm-dir");
  add.pin("bridge.in1_pin", AT(hardware.in1_pin), "GPIO of IN1, for pwm-in1-in2");
  add.pin("bridge.in2_pin", AT(hardware.in2_pin), "GPIO of IN2, for pwm-in1-in2");
  add.pin("bridge.enable_pin", AT(hardware.enable_pin),
          "GPIO that is high while the bridge drives or brakes");

  add.text("gpio.chip", AT(hardware.gpio_chip), "Label of the GPIO chip; empty finds the Pi's own");
  add.text("pwm.device", AT(hardware.pwm_device),
           "Device of the PWM chip; empty finds the Pi's own");
  add.number("pwm.channel", AT(hardware.pwm_channel), 0, 63, kRestart,
             "PWM channel; for dual-pwm, the forward one")
      .hardware_needs();
  add.number("pwm.reverse_channel", AT(hardware.reverse_pwm_channel), 0, 63, kRestart,
             "The reverse channel, for dual-pwm");
  add.number("pwm.frequency_hz", AT(hardware.pwm_frequency_hz), 100, 2e5, kRestart,
             "PWM frequency");
  add.flag("pwm.active_low", AT(hardware.pwm_active_low), kRestart,
           "The bridge drives while the PWM pin is low");
}

void declare_safety(TableBuilder& add) {
  add.number("safety.overspeed_rpm", AT(overspeed_rpm), 0.01, 1e6, kLowerOnly,
             "A measured speed above this is a fault")
      .follows("1.5 × motor.no_load_rpm", [](const Settings& s) { return 1.5 * s.no_load_rpm; });
  add.number("safety.max_setpoint_rpm", AT(max_setpoint_rpm), 0.01, 1e6, kLowerOnly,
             "A setpoint above this is refused")
      .follows("3 × motor.no_load_rpm", [](const Settings& s) { return 3 * s.no_load_rpm; });
  add.number("safety.turning_duty", AT(safety.turning_duty), 0.01, 1, kLowerOnly,
             "From this duty the shaft must turn, in open loop and at ordinary speeds")
      .follows("0.25, or 0.7 with bridge.coasts",
               [](const Settings& s) { return s.bridge_coasts ? 0.7 : 0.25; });
  add.number("safety.breakaway_duty", AT(safety.breakaway_duty), 0.01, 1, kLowerOnly,
             "From this duty the shaft must turn at a crawl, at a held position and in an autotune")
      .follows("0.6, or 0.85 with bridge.coasts",
               [](const Settings& s) { return s.bridge_coasts ? 0.85 : 0.6; });
  add.pin("safety.estop_pin", AT(hardware.estop_pin),
          "GPIO of an emergency stop, closed to ground; an open circuit stops the motor");
  add.pin("safety.heartbeat_pin", AT(hardware.heartbeat_pin),
          "GPIO that toggles on every healthy tick, for an external watchdog");
  add.flag("safety.pid_takes_over", AT(safety.pid_takes_over), kRestart,
           "Switch to pid when a neural controller chatters or diverges");
}

void declare_daemon(TableBuilder& add) {
  add.number("loop.rate_hz", AT(loop.rate_hz), 100, 10'000, kRestart, "Ticks a second");
  add.number("loop.priority", AT(loop.priority), 1, 48, kRestart,
             "SCHED_FIFO priority; below the 50 of the encoder's interrupt threads");
  add.number("loop.cpu", AT(loop.cpu), 0, 1023, kRestart, "Pin the control thread to this core");
  add.number("loop.spin_share", AT(loop.spin_share), 0, 0.5, kRestart,
             "To start on time, wake early and spin while using under this share of a core");
  add.number("api.port", AT(port), 0, 65534, kRestart,
             "TCP port, with the dashboard on the next one up; 0 picks a free pair");
  add.text("api.listen", AT(listen_address),
           "IP address to listen on; empty means all with real hardware, and loopback with --sim");
  add.flag("api.tls", AT(require_tls), kRestart,
           "False lets other machines connect without TLS, so anyone on the network can read "
           "their tokens");
  add.flag("api.dashboard", AT(serve_dashboard), kRestart,
           "False leaves the dashboard's port closed");
  add.number("log.max_mib", AT(log_max_mib), 1, 1e7, kRestart,
             "Beyond this size the oldest logs that are not kept are dropped");
}

void declare_control(TableBuilder& add) {
  add.choice("control.controller", AT(controller), control::controller_names(), kLive,
             "The controller");
  add.flag("control.learning", AT(learning), kLive,
           "False freezes every weight; autotune still sets them");
  add.number("reference.max_accel_rpm_s", AT(max_accel_rpm_s), 1e-3, 1e9, kLive,
             "Slew limit of the setpoint")
      .follows("4 × motor.no_load_rpm", [](const Settings& s) { return 4 * s.no_load_rpm; });
  add.number("reference.bandwidth_rad_s", AT(bandwidth_rad_s), 0.1, 1e4, kLive,
             "Bandwidth of the critically damped filter after the slew limit");

  add.number("pid.kp", AT(control.pid.kp), 0, 1e4, kLive,
             "Duty for an error of the whole no-load speed");
  add.number("pid.ki_per_s", AT(control.pid.ki_per_s), 0, 1e6, kLive,
             "Duty a second for an error of the whole no-load speed");
  add.number("pid.kd_s", AT(control.pid.kd_s), 0, 100, kLive,
             "Duty against an acceleration of the no-load speed a second");
  add.number("pid.derivative_filter_s", AT(control.pid.derivative_filter_s), 0, 10, kLive,
             "Time constant of the derivative's filter");
  add.number("pid.speed_ff", AT(control.pid.speed_ff), 0, 10, kLive,
             "Duty for a reference of the no-load speed");
  add.number("pid.accel_ff_s", AT(control.pid.accel_ff_s), 0, 200, kLive,
             "Duty for the reference gaining the no-load speed a second")
      .follows("motor.time_constant_s", [](const Settings& s) { return s.time_constant_s; });
  add.number("pid.friction_ff", AT(control.pid.friction_ff), 0, 1, kLive,
             "Duty in the direction of the reference");
  add.number("pid.dead_zone_ff", AT(control.pid.dead_zone_ff), 0, 1, kLive,
             "Duty in the direction of the other feedforward terms");
  add.number("pid.lead_s", AT(control.pid.lead_s), 0, 0.1, kLive,
             "How far ahead the feedforward reads the reference");
  add.number("pid.full_gain_rpm", AT(control.pid.full_gain_rpm), 0, 1e7, kLive,
             "Below this speed the gains fall in proportion; 0 for fixed gains")
      .follows("the speed of 700 edges a second",
               [](const Settings& s) { return 700 * 60 / (s.counts_per_rev * s.gear_ratio); });
  add.number("pid.ki_schedule_power", AT(control.pid.ki_schedule_power), 0, 2, kLive,
             "The integral gain falls as this power of the others");
  add.flag("pid.compensate_age", AT(control.pid.compensate_age), kLive,
           "Compare the measurement with the reference of its own time");

  add.number("state_feedback.settling_s", AT(control.state_feedback.settling_s), 0.01, 100, kLive,
             "Places the dominant poles by their 2% settling time");
  add.number("state_feedback.overshoot_percent", AT(control.state_feedback.overshoot_percent), 0,
             80, kLive, "Places the dominant poles by their overshoot");
  add.number("state_feedback.pole_real_rad_s", AT(control.state_feedback.pole_real_rad_s), -1000, 0,
             kLive, "Real part of the dominant poles; 0 goes by settling time and overshoot");
  add.number("state_feedback.pole_imag_rad_s", AT(control.state_feedback.pole_imag_rad_s), 0, 1000,
             kLive, "Imaginary part of the dominant poles, if their real part is given");
  add.number("state_feedback.third_pole_rad_s", AT(control.state_feedback.third_pole_rad_s), -1e4,
             0, kLive, "The third pole; 0 leaves the winding's where it is");
  add.number("state_feedback.observer_speed", AT(control.state_feedback.observer_speed), 1, 20,
             kLive, "How many times faster than the dominant poles the observer is");
  add.flag("state_feedback.feedforward", AT(control.state_feedback.feedforward), kLive,
           "False lets the reference in through the integral alone, as in a textbook");

  add.flag("rtnn.speed_neurons", AT(control.rtnn.speed_neurons), kLive,
           "Learn loads that depend on speed");
  add.flag("rtnn.angle_neurons", AT(control.rtnn.angle_neurons), kLive,
           "Learn loads that depend on the output's angle");

  add.flag("rtnn.ripple_neurons", AT(control.rtnn.ripple_neurons), kLive,
           "Learn the rotor's cogging, at a crawl");

  add.number("rtnn_bp.identifier_rate_per_s", AT(control.rtnn_bp.identifier_rate_per_s), 0, 1e4,
             kLive, "The identifier's learning rate; times the period it is η");
  add.number("rtnn_bp.control_rate_per_s", AT(control.rtnn_bp.control_rate_per_s), 0, 1e4, kLive,
             "The learning rate of the feedback and feedforward networks");
  add.number("rtnn_bp.momentum", AT(control.rtnn_bp.momentum), 0, 1, kLive,
             "The momentum α, as a share of the learning rate η");
  add.number("rtnn_bp.ki_per_s", AT(control.rtnn_bp.ki_per_s), 0, 1e4, kLive,
             "Gain of the optional integral term");
}

void declare_simulator(TableBuilder& add) {
  add.number("sim.seed", AT(sim.seed), 0, 2e9, kRestart,
             "Seed of the magnet's errors and of all noise");
  add.number("sim.supply_v", AT(sim.supply_v), 0, 1000, kLive, "Supply voltage");
  add.number("sim.resistance_ohm", AT(sim.resistance_ohm), 0.01, 1e4, kLive, "Winding resistance");
  add.number("sim.resistance_scale", AT(sim.resistance_scale), 0.1, 10, kLive,
             "Multiplies the resistance: about 1.4 when hot");
  add.number("sim.inductance_h", AT(sim.inductance_h), 1e-6, 1, kLive, "Winding inductance");
  add.number("sim.torque_constant_nm_a", AT(sim.torque_constant_nm_a), 1e-4, 10, kLive,
             "Torque and back-EMF constant");
  add.number("sim.inertia_kg_m2", AT(sim.inertia_kg_m2), 1e-9, 1, kLive, "Inertia at the rotor");
  add.number("sim.inertia_scale", AT(sim.inertia_scale), 0.1, 1000, kLive,
             "Multiplies the inertia; what is added sits on the output");
  add.number("sim.gear_ratio", AT(sim.gear_ratio), 0.01, 1e5, kRestart, "Gear ratio")
      .follows("motor.gear_ratio", [](const Settings& s) { return s.gear_ratio; });
  add.number("sim.backlash_deg", AT(sim.backlash_deg), 0, 30, kLive, "Play at the output");
  add.number("sim.coulomb_nm", AT(sim.coulomb_nm), 0, 100, kLive, "Sliding friction at the rotor");
  add.number("sim.static_nm", AT(sim.static_nm), 0, 100, kLive, "Friction at rest");
  add.number("sim.stribeck_rad_s", AT(sim.stribeck_rad_s), 1e-3, 1e4, kLive,
             "Rotor speed over which friction at rest gives way to sliding friction");
  add.number("sim.viscous_nm_s", AT(sim.viscous_nm_s), 0, 1, kLive,
             "Friction for each rad/s of the rotor");
  add.number("sim.cogging_nm", AT(sim.cogging_nm), 0, 100, kLive,
             "Amplitude of the cogging torque");
  add.number("sim.cogging_per_rev", AT(sim.cogging_per_rev), 1, 1000, kLive,
             "Cycles of the cogging torque in a rotor turn");
  add.number("sim.load_nm", AT(sim.load_nm), -1e4, 1e4, kLive,
             "Torque at the output against positive rotation, like a hanging weight");
  add.number("sim.drag_nm", AT(sim.drag_nm), 0, 1e4, kLive,
             "Torque at the output against either rotation, like a brake");
  add.number("sim.fan_nm", AT(sim.fan_nm), 0, 1e4, kLive,
             "A fan's torque at the no-load speed; grows as speed²");
  add.number("sim.eccentric_nm", AT(sim.eccentric_nm), 0, 1e4, kLive,
             "Amplitude of a torque that repeats once an output turn");
  add.flag("sim.jammed", AT(sim.jammed), kLive, "Hold the shaft still");
  add.choice("sim.decay", AT(sim.decay), {"brake", "coast"}, kLive,
             "What the bridge does between pulses");
  add.number("sim.dead_zone_duty", AT(sim.dead_zone_duty), 0, 0.9, kLive,
             "Duty that the bridge loses");
  add.number("sim.pwm_frequency_hz", AT(sim.pwm_frequency_hz), 100, 2e5, kLive, "PWM frequency");
  add.number("sim.pwm_steps", AT(sim.pwm_steps), 2, 1e6, kLive, "Steps from zero to full duty");
  add.number("sim.counts_per_rev", AT(sim.counts_per_rev), 4, 65536, kRestart,
             "Edges in a rotor turn")
      .follows("encoder.counts_per_rev",
               [](const Settings& s) { return static_cast<double>(s.counts_per_rev); });
  add.number("sim.phase_error_deg", AT(sim.phase_error_deg), 0, 60, kRestart,
             "Electrical degrees by which a cycle's edges are uneven");
  add.number("sim.pole_error_deg", AT(sim.pole_error_deg), 0, 20, kRestart,
             "Further error of each edge of the magnet, RMS");
  add.number("sim.jitter_us", AT(sim.jitter_us), 0, 1000, kLive, "Noise on each timestamp, RMS");
  add.number("sim.lost_edge_fraction", AT(sim.lost_edge_fraction), 0, 1, kLive,
             "Share of edges that never arrive");
  add.number("sim.reordered_edge_fraction", AT(sim.reordered_edge_fraction), 0, 1, kLive,
             "Share of edges that overtake the one before");
  add.choice("sim.encoder_fault", AT(sim.encoder_fault),
             {"none", "reversed", "absent", "a-dead", "b-dead"}, kLive, "Break the encoder");
  add.number("sim.loop_jitter_us", AT(sim_loop_jitter_us), 0, 1e5, kRestart,
             "Mean lateness of a tick, in virtual time only");
}

}  // namespace

std::span<const Setting> setting_table() {
  static const std::vector<Setting> table = [] {
    TableBuilder add;
    declare_bench(add);
    declare_safety(add);
    declare_daemon(add);
    declare_control(add);
    declare_simulator(add);
    return add.finish();
  }();
  return table;
}

}  // namespace motord

#undef AT
