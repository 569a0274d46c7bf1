#pragma once

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "control/controllers/controller_table.h"
#include "daemon/settings/setting_table.h"
#include "daemon/settings/setting_values.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord::testing {

// A bench in virtual time, with the short words that tests want.
class VirtualMotor : public VirtualBench {
 public:
  explicit VirtualMotor(const Settings& start) : VirtualBench(start), settings(start) {}
  explicit VirtualMotor(const Json& values = Json::object())
      : VirtualMotor(resolve_settings(checked_values(values))) {}

  control::Design autotune(control::Directions directions = control::Directions::kBoth,
                           const Observer& observe = {}) {
    const control::Design design = VirtualBench::autotune(directions, observe);
    settings.control.pid = design.pid;
    return design;
  }
  void speed(double rpm) { apply(command::Hold{.demand = {.level = rpm}}); }
  void duty(double duty) { apply(command::Hold{.demand = {.level = duty, .open_loop = true}}); }
  void use(std::string_view controller) {
    apply(command::Configure{live_config(settings), control::controller_index(controller)});
  }
  void set(const char* key, const Json& value) {
    find_setting(key).set(settings, value);
    simulated()->configure(settings.sim);
    apply(command::Configure{live_config(settings)});
  }

  [[nodiscard]] double true_rpm() const { return simulated()->output_rpm(); }
  [[nodiscard]] bool driven() const { return simulated()->drive().bridge == hw::Bridge::kDrive; }

  // How far the true speed gets from `rpm` over the next while.
  double worst_error_rpm(double rpm, double duration_s) {
    double worst = 0;
    run_for(duration_s,
            [&](const Report&) { worst = std::max(worst, std::abs(true_rpm() - rpm)); });
    return worst;
  }

  Fault run_until_fault(double most_s) {
    for (int tick = 1; tick * period_s() <= most_s; ++tick) {
      const Fault fault = step().fault;
      if (fault != Fault::kNone) return fault;
    }
    return Fault::kNone;
  }

  Settings settings;
};

}  // namespace motord::testing
