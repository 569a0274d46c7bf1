#include "cli/simulation.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/optional_json.h"
#include "cli/lab/model_file.h"
#include "cli/output/terminal.h"
#include "daemon/files/files.h"
#include "daemon/settings/setting_values.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord::cli {

void SimulationOptions::declare(Command& command) {
  command.take("--config FILE", &config_file, "Settings file")
      .take("--set KEY=VALUE", &assignments, "Override one setting; may be repeated")
      .take("--autotune", &autotune, "Run an autotune first, and let the shaft come to rest")
      .take("--tuning FILE", &tuning_file, "Start from an exported tuning")
      .take("--motor FILE", &motor_file,
            "A model that identify saved, in place of the built-in motor")
      .take("--plant-command CMD", &plant_command,
            "Your own motor model, in place of the built-in one");
}

Settings SimulationOptions::settings(const std::optional<std::string>& controller) const {
  Json values = Json::object();
  if (motor_file) {
    // The default encoder's edge rate, whatever the model's speed.
    const SavedModel saved = read_model(*motor_file);
    const Settings usual;
    values = checked_values(
        {{"motor.no_load_rpm", saved.no_load_rpm()},
         {"motor.gear_ratio", usual.gear_ratio * usual.no_load_rpm / saved.no_load_rpm()},
         {"motor.time_constant_s", std::clamp(saved.physical.time_constant_s, 0.002, 100.0)}});
  }
  if (config_file) values.update(read_settings_file(*config_file));
  values.update(parse_assignments(assignments));
  if (controller) values.update(checked_values({{"control.controller", *controller}}));
  return resolve_settings(values);
}

std::unique_ptr<VirtualBench> SimulationOptions::prepare(const Settings& settings) const {
  if (plant_command && (plant_command->empty() || motor_file))
    throw api::BadInput("--plant-command needs a command, and no --motor");
  std::unique_ptr<VirtualBench> bench;
  if (motor_file) {
    bench = std::make_unique<VirtualBench>(
        settings, [&](double step_s) { return read_model(*motor_file).start_as_motor(step_s); });
  } else {
    bench = std::make_unique<VirtualBench>(settings, plant_command.value_or(""));
  }
  if (tuning_file) bench->import_tuning(read_json_file(*tuning_file));
  if (autotune) bench->autotune();
  return bench;
}

void SimulationOptions::require_unused() const {
  if (config_file || plant_command || tuning_file || motor_file || !assignments.empty()) {
    throw api::BadInput(
        "--live uses the daemon's motor and settings, so it takes no model, --config, --set, "
        "--tuning or --plant-command");
  }
}

Json SimulationResult::json() const {
  Json result = figures_json(tracking);
  result["fault"] =
      fault == Fault::kNone ? Json() : Json{{"code", describe(fault).code}, {"t_s", fault_t_s}};
  result["pid_took_over_t_s"] = json_or_null(takeover_t_s);
  return result;
}

std::vector<std::string> SimulationResult::mishaps() const {
  std::vector<std::string> texts;
  if (takeover_t_s) {
    texts.push_back(fmt::format("{} misbehaved, and pid took over at {:.3f} s", tracking.controller,
                                *takeover_t_s));
  }
  if (fault != Fault::kNone) {
    const FaultText& text = describe(fault);
    texts.push_back(fmt::format("the motor faulted with {} at {:.3f} s. {} {}", text.code,
                                fault_t_s, text.message, text.remedy));
  }
  return texts;
}

ExitStatus SimulationResult::explain() const {
  for (const std::string& mishap : mishaps()) note(mishap);
  return fault == Fault::kNone ? ExitStatus::kDone : ExitStatus::kFaulted;
}

SimulationResult simulate(
    const SimulationOptions& options, const Settings& settings, const Scenario& scenario,
    const std::function<void(const Sample&, std::optional<double>)>& on_tick) {
  if ((options.plant_command || options.motor_file) && !scenario.events.empty()) {
    note("the scenario's events are left out: they act only on the built-in motor");
  }
  const std::unique_ptr<VirtualBench> prepared = options.prepare(settings);
  VirtualBench& bench = *prepared;
  SimulationResult result;
  control::TrackingScore score;
  bench.play(scenario, [&](const Report& report) {
    const Sample& sample = report.sample;
    const std::optional<double> true_rpm = bench.true_rpm();
    if (on_tick) on_tick(sample, true_rpm);
    if ((report.notices & (kPidTookOverFromChatter | kPidTookOverFromDivergence)) != 0)
      result.takeover_t_s = sample.t_s;
    if (result.fault == Fault::kNone && report.fault != Fault::kNone) {
      result.fault = report.fault;
      result.fault_t_s = sample.t_s;
    }
    const double speed_rpm = true_rpm.value_or(sample.speed_rpm);
    if (result.fault == Fault::kNone) {
      score.add({sample.t_s, sample.setpoint_rpm, sample.reference_rpm, speed_rpm, sample.duty,
                 sample.closed_loop != 0});
    }
    if (sample.tick % 200'000 == 199'999)
      show_progress(fmt::format("{:.0f} s simulated", sample.t_s));
  });
  bench.finish();
  result.tracking = {settings.controller, score.figures()};
  return result;
}

}  // namespace motord::cli
