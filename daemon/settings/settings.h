#pragma once

#include <optional>
#include <string>

#include "control/controllers/control_config.h"
#include "daemon/safety/safety_config.h"
#include "daemon/tick/tick_config.h"
#include "hw/real/hardware_config.h"
#include "hw/sim/sim_config.h"

namespace motord {

inline constexpr int kDefaultPort = 7310;
inline constexpr const char* kInstalledSettingsFile = "/etc/motord/motord.toml";

struct LoopSettings {
  double rate_hz = 1000;
  int priority = 40;
  std::optional<int> cpu;
  double spin_share = 0.08;
};

// Every setting, in users' units. setting_table.cpp declares what each means and may be.
struct Settings {
  double gear_ratio = 131.25;
  double no_load_rpm = 76;
  double time_constant_s = 0.09;
  int counts_per_rev = 64;
  bool learn_edge_spacing = true;
  bool invert_encoder = false;
  bool invert_bridge = false;
  bool bridge_coasts = false;

  LoopSettings loop;
  std::string controller = "pid";
  bool learning = true;
  double max_accel_rpm_s = 0;
  double bandwidth_rad_s = 40;
  control::ControlConfig control;

  SafetyConfig safety;
  double overspeed_rpm = 0;
  double max_setpoint_rpm = 0;

  int port = kDefaultPort;
  std::string listen_address;
  bool serve_dashboard = true;
  bool require_tls = true;
  double log_max_mib = 1024;
  hw::HardwareConfig hardware;
  hw::SimConfig sim;
  double sim_loop_jitter_us = 0;
};

LiveConfig live_config(const Settings& settings);
control::BenchScale bench_scale(const Settings& settings);
TickConfig tick_config(const Settings& settings);

}  // namespace motord
