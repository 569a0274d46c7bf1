#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/lab/bench_model.h"
#include "cli/output/terminal.h"
#include "cli/parallel.h"
#include "cli/report/report_page.h"
#include "control/evolution/genetic_algorithm.h"
#include "control/evolution/neuro_task.h"
#include "daemon/tuning/tuning_document.h"

namespace motord::cli {
namespace {

using control::NeuroNetwork;
using control::NeuroTask;

struct TrainOptions {
  std::optional<std::string> model_file;
  std::string signal = "steps";
  bool published = false;
  bool upload = false;
  std::optional<double> hidden;
  std::optional<double> settling_s;
  double generations = 300;
  double population = 100;
  double seed = 1;
  std::optional<std::string> save_file;
  std::optional<std::string> report_file;
};

NeuroTask task_for(Invocation& invocation, const TrainOptions& options) {
  const auto hidden = static_cast<std::size_t>(
      checked_count("--hidden", options.hidden.value_or(options.signal == "sines" ? 10 : 4), 1,
                    NeuroNetwork::kMostHidden));
  if (options.published) {
    if (options.model_file || options.upload)
      throw api::BadInput("--published has its own plant, and its result suits no motor");
    return control::published_task(hidden);
  }
  const SavedModel saved = options.model_file ? read_model(*options.model_file)
                                              : daemon_model(invocation.daemon()).saved;
  const control::PhysicalModel& physical = saved.physical;
  const double settling_s = options.settling_s.value_or(
      std::max({2 * physical.time_constant_s, 12 * (physical.delay_s + physical.lag_s), 0.1}));
  check_number("--settling", settling_s, 0.02, 100);
  const double period_s = settling_s / 80;
  const auto motor = [step = saved.start_as_motor(period_s),
                      rpm = saved.no_load_rpm()](double duty) { return step(duty) / rpm; };
  return control::motor_task(motor, period_s, physical.time_constant_s, settling_s, hidden);
}

NeuroNetwork evolve(const NeuroTask& task, const TrainOptions& options,
                    std::vector<double>& best_costs) {
  const std::vector<NeuroTask::Episode> episodes =
      options.signal == "sines" ? task.sines() : task.steps();
  const int generations = checked_count("--generations", options.generations, 1, 1e6);
  control::GeneticAlgorithm population(
      NeuroNetwork::weight_count(task.shape.hidden),
      static_cast<std::size_t>(checked_count("--population", options.population, 4, 10'000)),
      static_cast<std::uint64_t>(checked_count("--seed", options.seed, 0, 2e9)));
  const auto network_of = [&](std::size_t individual) {
    NeuroNetwork network = task.shape;
    std::ranges::copy(population.weights_of(individual), network.weights.begin());
    return network;
  };
  for (int generation = 1; generation <= generations; ++generation) {
    const std::vector<double> costs = in_parallel(
        population.size(), [&](std::size_t i) { return task.cost(network_of(i), episodes); });
    population.breed(costs);
    best_costs.push_back(std::ranges::min(costs));
    show_progress(fmt::format("generation {} of {}: cost {:.4f}", generation, generations,
                              best_costs.back()));
  }
  return network_of(0);
}

double overshoot_percent(const std::vector<double>& response, double step) {
  const double peak = step > 0 ? std::ranges::max(response) : std::ranges::min(response);
  return std::max(100 * (peak / step - 1), 0.0);
}

void judge_steps(const NeuroTask& task, const NeuroNetwork& network, Json& result,
                 ReportPage& report) {
  ReportPage::Rows& rows = report.add_table({"step", "overshoot", "error at the end"});
  Chart chart{"Steps; those of half the size were not trained on", ""};
  const NeuroTask::Episode full = task.episode(task.full_step, 0);
  std::vector<double> alone(full.setpoint.size());
  std::ranges::transform(full.setpoint, alone.begin(), control::Stepper(task.plant));
  result["plant_overshoot_percent"] = overshoot_percent(alone, task.full_step);
  rows.push_back(
      {"the plant alone", fmt::format("{:.1f}%", overshoot_percent(alone, task.full_step))});
  chart.add("wanted", task.period_s, full.wanted, kReferenceStyle)
      .add("plant alone", task.period_s, alone);
  for (const double share : {1.0, 0.5, -0.5, -1.0}) {
    const double step = share * task.full_step;
    const std::vector<double> response = task.response(network, task.episode(step, 0));
    const double left_percent = 100 * (1 - response.back() / step);
    result["steps"].push_back({{"size", step},
                               {"overshoot_percent", overshoot_percent(response, step)},
                               {"final_error_percent", left_percent}});
    rows.push_back({fmt::format("{:+.2f}", step),
                    fmt::format("{:.1f}%", overshoot_percent(response, step)),
                    fmt::format("{:.1f}%", left_percent)});
    chart.add(rows.back()[0], task.period_s, response);
  }
  report.figures.push_back({"Time", "s", {chart}});
}

void judge_sines(const NeuroTask& task, const NeuroNetwork& network, Json& result,
                 ReportPage& report) {
  ReportPage::Rows& rows = report.add_table({"sine", "gain", "wanted", "phase", "wanted"});
  // Between the two amplitudes that were trained on.
  const double amplitude = task.full_step / 2;
  std::array<std::vector<double>, 4> series;
  for (const double hz : task.frequencies_hz()) {
    const NeuroTask::Episode episode = task.episode(amplitude, hz);
    const auto got = task.analyse_sine(task.response(network, episode), amplitude, hz);
    const auto wanted = task.analyse_sine(episode.wanted, amplitude, hz);
    result["sines"].push_back({{"frequency_hz", hz},
                               {"gain", got.gain},
                               {"wanted_gain", wanted.gain},
                               {"phase_deg", got.phase_deg},
                               {"wanted_phase_deg", wanted.phase_deg}});
    rows.push_back({fmt::format("{:.2f} Hz", hz), fmt::format("{:.3f}", got.gain),
                    fmt::format("{:.3f}", wanted.gain), fmt::format("{:.0f}°", got.phase_deg),
                    fmt::format("{:.0f}°", wanted.phase_deg)});
    const std::array values{wanted.gain, got.gain, wanted.phase_deg, got.phase_deg};
    for (std::size_t i = 0; i < values.size(); ++i) series[i].push_back(values[i]);
  }
  report.figures.push_back({"Frequency",
                            "Hz",
                            {Chart{"Gain", ""}
                                 .add("wanted", task.frequencies_hz(), series[0], kReferenceStyle)
                                 .add("evolved", task.frequencies_hz(), series[1], {1}),
                             Chart{"Phase", "°"}
                                 .add("wanted", task.frequencies_hz(), series[2], kReferenceStyle)
                                 .add("evolved", task.frequencies_hz(), series[3], {1})}});
}

ExitStatus train(Invocation& invocation, const TrainOptions& options) {
  check_outputs(options.model_file, {options.save_file, options.report_file});
  check_choice("--signal", options.signal, {"steps", "sines"});
  const bool uploads = options.upload || (!options.model_file && !options.published);
  const NeuroTask task = task_for(invocation, options);
  // Find out before the work that there is no daemon.
  if (uploads) invocation.daemon().call("status");
  std::vector<double> costs;
  const NeuroNetwork network = evolve(task, options, costs);

  Json result{{"cost", costs.back()},
              {"costs", costs},
              {"network", neuro_json(network)},
              {"uploaded", uploads}};
  ReportPage report{fmt::format("A 3-{}-1 network evolved on {}", network.hidden, options.signal)};
  report.add_table().push_back(
      {"cost", fmt::format("{:.4f} after {} generations", costs.back(), costs.size())});
  judge_steps(task, network, result, report);
  judge_sines(task, network, result, report);
  report.figures.push_back(
      {"Generation",
       "",
       {Chart{"Relative RMS error of the best of each generation", ""}.add("cost", 1, costs)},
       true});
  const Json document{{"format", kTuningFormat}, {"neuro", result["network"]}};
  if (options.save_file) write_output_file(*options.save_file, document.dump(2) + "\n");
  if (uploads) {
    invocation.daemon().call("tuning.set", {{"tuning", document}});
    note("uploaded; `motorctl controller neuro` runs it");
  }
  report.deliver(invocation, result, options.report_file);
  return ExitStatus::kDone;
}

}  // namespace

void add_train_command(Command& root) {
  const auto options = std::make_shared<TrainOptions>();
  root.add("train", "Evolve the neuro controller against a model, on all cores")
      .take("MODEL", &options->model_file,
            "As identify saved it; by default the daemon's autotuned model, and the result is "
            "uploaded")
      .take("--signal KIND", &options->signal, "steps (the default) or sines")
      .take("--settling S", &options->settling_s,
            "Of the reference model; by default twice the motor's time constant")
      .take("--hidden N", &options->hidden, "Hidden units; by default 4 for steps and 10 for sines")
      .take("--generations N", &options->generations, "By default 300")
      .take("--population N", &options->population, "By default 100")
      .take("--seed N", &options->seed, "The same seed gives the same network")
      .take("--published", &options->published,
            "Use the published experiment's lightly damped plant")
      .take("--upload", &options->upload, "Give the result to the daemon")
      .take("--save FILE", &options->save_file, "Write it, for simulate --tuning or tuning import")
      .take("--report FILE", &options->report_file, "Write a web page with plots")
      .example("motorctl train motor.json --upload")
      .runs([options](Invocation& invocation) { return train(invocation, *options); });
}

}  // namespace motord::cli
