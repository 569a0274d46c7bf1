#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/lab/analyze/analysis.h"
#include "cli/lab/analyze/sweep.h"
#include "cli/output/terminal.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord::cli {
namespace {

struct AnalyzeOptions {
  SimulationOptions simulation;
  bool live = false;
  bool chirp = false;
  std::optional<double> rpm;
  std::optional<std::string> report_file;
};

BenchModel simulated_model(const SimulationOptions& options) {
  const std::unique_ptr<VirtualBench> bench = options.prepare(options.settings(std::nullopt));
  const std::optional<control::MotorModel> tuned = bench->tuning().model;
  bench->finish();
  if (!options.motor_file) return model_from_tuning(bench->current_settings(), tuned);
  return {bench->current_settings(), read_model(*options.motor_file),
          tuned.value_or(tick_config(bench->current_settings()).model)};
}

ExitStatus analyze(Invocation& invocation, const AnalyzeOptions& options) {
  check_outputs(options.simulation.motor_file, {options.report_file});
  if (options.live) options.simulation.require_unused();
  const BenchModel bench =
      options.live ? daemon_model(invocation.daemon()) : simulated_model(options.simulation);
  const double rpm = options.rpm.value_or(bench.settings.no_load_rpm / 2);
  check_number("--rpm", rpm, bench.settings.no_load_rpm / 1000, bench.settings.no_load_rpm);
  std::optional<control::Bode> measured;
  if (options.chirp) {
    measured = options.live ? sweep_live(invocation.daemon(), bench.settings)
                            : sweep_simulated(options.simulation, bench.settings);
  }
  Json result;
  const ReportPage page = analyze_bench(bench, rpm, measured, result);
  page.deliver(invocation, result, options.report_file);
  return ExitStatus::kDone;
}

}  // namespace

void add_analyze_command(Command& root) {
  const auto options = std::make_shared<AnalyzeOptions>();
  Command command = root.add(
      "analyze", "Give a motor's transfer function and state space, and the controllers' margins");
  command
      .take("MODEL", &options->simulation.motor_file,
            "As identify saved it; by default the simulated motor")
      .take("--live", &options->live,
            "The daemon's motor, by its autotune, and the daemon's settings")
      .take("--chirp", &options->chirp,
            "Also measure the frequency response; with --live this moves the motor for 14 s")
      .take("--rpm RPM", &options->rpm,
            "The speed at which to judge the loops; by default half the no-load speed")
      .take("--report FILE", &options->report_file, "Write a web page with Bode and step plots");
  options->simulation.declare(command);
  command.example("motorctl analyze motor.json --set pid.kp=5 --report loop.html")
      .runs([options](Invocation& invocation) { return analyze(invocation, *options); });
}

}  // namespace motord::cli
