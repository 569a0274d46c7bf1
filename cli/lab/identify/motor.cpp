#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "api/optional_json.h"
#include "cli/lab/identify/fitting.h"
#include "cli/lab/model_file.h"
#include "cli/output/terminal.h"
#include "cli/parallel.h"
#include "control/identification/physical_fit.h"

namespace motord::cli {
namespace {

void describe_physical(const control::PhysicalFit& fit, Json& result, ReportPage& report) {
  ReportPage::Rows& rows = report.add_table();
  result["parameters"] = physical_json(fit.model);
  for (std::size_t i = 0; i < control::kPhysicalParameters.size(); ++i) {
    const std::string name(control::kPhysicalParameters[i].name);
    const auto& uncertainty = fit.uncertainty[i];
    result["uncertainty"][name] = json_or_null(uncertainty);
    const double value = fit.model.*control::kPhysicalParameters[i].member;
    rows.push_back(
        {name, std::isinf(value) ? "none" : fmt::format("{:.4g}", value),
         uncertainty ? fmt::format("± {:.2g}", *uncertainty) : "the data cannot determine it"});
  }
}

}  // namespace

ExitStatus identify_motor(Invocation& invocation, const IdentifyOptions& options) {
  // More would take longer and tell no more; the whole recording is still predicted and scored.
  constexpr std::size_t kMostFittedPoints = 200'000;
  constexpr std::size_t kMostTrainedPoints = 40'000;
  const control::TrainingOptions training = training_options(options);
  const control::Recording recording = options.source.read(invocation);
  const std::size_t fitted = fitted_count(options, recording.time_s.size());
  const double period_s = control::usual_period_s(recording, fitted);
  const control::Grid grid =
      control::liveliest_part(control::on_grid(recording, fitted, period_s), kMostFittedPoints);
  const control::PhysicalFit fit = control::fit_physical_model(grid, run_on_all_cores);
  const double peak_input = control::peak_of(grid.input);
  SavedModel saved{fit.model, fit.model, options.full_input.value_or(std::max(peak_input, 1.0)),
                   options.rpm_per_unit};

  Json result;
  ReportPage report{fmt::format("{} model of {}", options.model,
                                options.source.file.value_or("the daemon's run"))};
  control::LearningCurve curve;
  if (options.model == "physical") {
    describe_physical(fit, result, report);
  } else if (options.model == "rtnn") {
    saved.model = control::train_rtnn_model(control::liveliest_part(grid, kMostTrainedPoints),
                                            fit.model, training, curve);
  } else {
    saved.model = control::train_emulator(network_kind(options),
                                          control::liveliest_part(grid, kMostTrainedPoints),
                                          fit.model, training, curve);
  }
  if (period_s >= 1 && !options.source.time_unit)
    note(
        "the samples are a second or more apart; if their times are not seconds, give --time-unit");

  const control::Grid whole = control::on_grid(recording, recording.time_s.size(), period_s);
  const std::vector<double> predicted = control::at_sample_times(
      control::free_run(saved.start(period_s, whole.speed.front()), whole), period_s, recording);
  // Only of motord's own columns is the unit known.
  const bool in_rpm = !options.source.speed && !options.source.position;
  report.notes.push_back(
      fmt::format("The prediction is a free run, of a model fitted up to {:.4g} s.",
                  recording.time_s[fitted - 1]));
  report.figures.push_back({"Time",
                            "s",
                            {Chart{"Speed", in_rpm ? "rpm" : ""}
                                 .add("predicted", recording.time_s, predicted, {2})
                                 .add("measured", recording.time_s, recording.speed, {1}),
                             Chart{"Input", ""}.add(options.source.input.value_or("duty"),
                                                    recording.time_s, recording.input, {3})}});
  judge_predictions(options, recording.time_s, recording.speed, predicted, curve, result, report);
  if (options.save_file) write_model(*options.save_file, saved);
  report.deliver(invocation, result, options.report_file);
  return ExitStatus::kDone;
}

}  // namespace motord::cli
