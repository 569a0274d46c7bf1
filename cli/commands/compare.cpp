#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "cli/commands/commands.h"
#include "cli/live/live_autotune.h"
#include "cli/live/live_profile.h"
#include "cli/live/waiting.h"
#include "cli/output/terminal.h"
#include "cli/report/comparison_charts.h"
#include "cli/report/report_page.h"
#include "cli/simulation.h"
#include "control/controllers/controller_table.h"
#include "daemon/settings/setting_values.h"

namespace motord::cli {
namespace {

struct CompareOptions {
  std::optional<std::string> scenario_file;
  std::optional<std::string> controllers;
  std::optional<std::string> report_file;
  bool live = false;
  SimulationOptions simulation;
};

Json default_segments(double no_load_rpm) {
  const auto segment = [&](const char* type, double share, double duration_s) {
    return Json{{"type", type}, {"rpm", share * no_load_rpm}, {"duration_s", duration_s}};
  };
  Json sine = segment("sine", 0.4, 2);
  sine.update({{"amplitude_rpm", 0.2 * no_load_rpm}, {"frequency_hz", 1}});
  return {segment("hold", 0.5, 1.5), segment("hold", -0.3, 1.5), segment("ramp", 0.4, 1), sine,
          segment("ramp", 0, 0.5)};
}

std::vector<std::string> chosen_controllers(const CompareOptions& options) {
  std::vector<std::string> names =
      options.controllers ? comma_separated(*options.controllers) : control::controller_names();
  if (names.empty()) throw api::BadInput("--controllers names none");
  for (const std::string& name : names) checked_values({{"control.controller", name}});
  return names;
}

void deliver_comparison(const Invocation& invocation, const CompareOptions& options,
                        const Json& results, const std::vector<NamedFigures>& figures,
                        const ComparisonCharts& charts, std::vector<std::string> notes) {
  const std::filesystem::path scenario = options.scenario_file.value_or("the default scenario");
  const ReportPage page{"Controllers compared on " + scenario.filename().string(),
                        std::move(notes),
                        {{figures_rows(figures), true}},
                        {charts.figure()}};
  page.deliver(invocation, {{"results", results}}, options.report_file);
}

ExitStatus compare_simulated(const Invocation& invocation, const CompareOptions& options) {
  const std::vector<std::string> controllers = chosen_controllers(options);
  ComparisonCharts charts(controllers.size());
  std::vector<SimulationResult> results;
  for (const std::string& controller : controllers) {
    const Settings settings = options.simulation.settings(controller);
    const Scenario scenario =
        options.scenario_file
            ? read_scenario(*options.scenario_file, settings)
            : Scenario{parse_segments(default_segments(settings.no_load_rpm), settings)};
    charts.begin(controller);
    results.push_back(simulate(options.simulation, settings, scenario,
                               [&](Sample sample, std::optional<double> true_rpm) {
                                 sample.speed_rpm = true_rpm.value_or(sample.speed_rpm);
                                 if (options.report_file) charts.add(sample);
                               }));
  }
  Json json = Json::array();
  std::vector<NamedFigures> rows;
  std::vector<std::string> notes{options.simulation.autotune ? "Simulated, after an autotune."
                                                             : "Simulated."};
  for (const SimulationResult& result : results) {
    json.push_back(result.json());
    rows.push_back(result.tracking);
    for (const std::string& mishap : result.mishaps())
      notes.push_back(fmt::format("Under {}: {}", result.tracking.controller, mishap));
  }
  deliver_comparison(invocation, options, json, rows, charts, std::move(notes));
  ExitStatus status = ExitStatus::kDone;
  for (const SimulationResult& result : results) status = std::max(status, result.explain());
  return status;
}

ExitStatus compare_live(Invocation& invocation, const CompareOptions& options) {
  const SimulationOptions& simulation = options.simulation;
  simulation.require_unused();
  const std::vector<std::string> controllers = chosen_controllers(options);
  api::Client& daemon = invocation.daemon();
  const Json settings = daemon.call("config.get").at("values");
  const Json segments = options.scenario_file ? read_segments(*options.scenario_file)
                                              : default_segments(settings.at("motor.no_load_rpm"));
  if (const Json state = daemon.call("status").at("state");
      state == "running" || state == "tuning") {
    throw std::runtime_error("the motor is in use; stop it first");
  }
  if (simulation.autotune) run_autotune(daemon, "both");

  Json json = Json::array();
  std::vector<NamedFigures> rows;
  std::vector<std::string> notes;
  ComparisonCharts charts(controllers.size());
  const auto restore_controller = [&] {
    daemon.call("controller.set", {{"name", settings.at("control.controller")}});
  };
  try {
    for (const std::string& controller : controllers) {
      // Each starts from rest, and so gets a run of its own.
      follow_motor(daemon, [](const Json& status) { return status.at("log").at("live") == false; });
      daemon.call("controller.set", {{"name", controller}});
      charts.begin(controller);
      const PlayedProfile played =
          play_profile(daemon, segments, [&](const Sample& sample) { charts.add(sample); });
      notes.push_back(fmt::format("{} is run {} in the daemon's log.", controller, played.run));
      notes.insert(notes.end(), played.mishaps.begin(), played.mishaps.end());
      json.emplace_back(figures_json(played.tracking))["run"] = played.run;
      rows.push_back(played.tracking);
    }
  } catch (const api::ConnectionError&) {
    throw;
  } catch (const std::exception&) {
    restore_controller();
    throw;
  }
  restore_controller();
  deliver_comparison(invocation, options, json, rows, charts, std::move(notes));
  return ExitStatus::kDone;
}

}  // namespace

void add_compare_command(Command& root) {
  const auto options = std::make_shared<CompareOptions>();
  Command command = root.add(
      "compare", "Run controllers through one scenario, simulated or on the daemon's motor");
  command
      .take("SCENARIO", &options->scenario_file, "By default a step, a reversal, a ramp and a sine")
      .take("--controllers A,B", &options->controllers, "By default all")
      .take("--live", &options->live, "Move the daemon's motor instead of simulating")
      .take("--report FILE", &options->report_file, "Write a web page with plots");
  options->simulation.declare(command);
  command.example("motorctl compare examples/load_changes.json --autotune")
      .runs([options](Invocation& invocation) {
        check_outputs(options->scenario_file, {options->report_file});
        return options->live ? compare_live(invocation, *options)
                             : compare_simulated(invocation, *options);
      });
}

}  // namespace motord::cli
