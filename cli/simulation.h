#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/output/tracking_report.h"
#include "daemon/settings/settings.h"
#include "daemon/simulation/scenario.h"
#include "daemon/tick/report.h"

namespace motord {
class VirtualBench;
}

namespace motord::cli {

// Which motor to simulate, and how.
struct SimulationOptions {
  std::optional<std::string> config_file;
  std::vector<std::string> assignments;
  std::optional<std::string> plant_command;
  std::optional<std::string> tuning_file;
  std::optional<std::string> motor_file;
  bool autotune = false;

  void declare(Command& command);
  [[nodiscard]] Settings settings(const std::optional<std::string>& controller) const;
  // With its tuning in place and its autotune done.
  [[nodiscard]] std::unique_ptr<VirtualBench> prepare(const Settings& settings) const;
  // For a command on the daemon's motor.
  void require_unused() const;
};

struct SimulationResult {
  NamedFigures tracking;  // Of the true speed on the built-in motor, else of speed_rpm.
  Fault fault = Fault::kNone;
  double fault_t_s = 0;
  std::optional<double> takeover_t_s;

  [[nodiscard]] Json json() const;
  // What went wrong, if anything did.
  [[nodiscard]] std::vector<std::string> mishaps() const;
  // Says so on standard error.
  [[nodiscard]] ExitStatus explain() const;
};

// `on_tick` also gets the true speed, where that is known.
SimulationResult simulate(
    const SimulationOptions& options, const Settings& settings, const Scenario& scenario,
    const std::function<void(const Sample&, std::optional<double>)>& on_tick = {});

}  // namespace motord::cli
