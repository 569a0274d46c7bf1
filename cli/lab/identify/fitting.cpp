#include "cli/lab/identify/fitting.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/lab/model_file.h"
#include "cli/output/terminal.h"

namespace motord::cli {

control::TrainingOptions training_options(const IdentifyOptions& options) {
  check_choice("--model", options.model, {"physical", "rtnn", "mlp", "rbf"});
  check_choice("--method", options.method, {"lm", "bp"});
  check_number("--holdout", options.holdout, 0, 0.95);
  check_number("--rpm-per-unit", options.rpm_per_unit, 1e-9, 1e9);
  check_number("--full-input", options.full_input.value_or(1), 1e-9, 1e12);
  control::TrainingOptions training{
      .epochs = checked_count("--epochs", options.epochs, 1, 100'000),
      .seed = static_cast<std::uint64_t>(checked_count("--seed", options.seed, 0, 2e9)),
      .backpropagation = options.method == "bp",
      .hidden = {},
      .activation = activation_named(options.activation),
      .centres = checked_count("--centres", options.centres, 1, 1000),
      .on_progress = [](double share) {
        show_progress(fmt::format("training {:.0f}%", 100 * share));
      }};
  for (const std::string& size : comma_separated(options.layers)) {
    training.hidden.push_back(
        checked_count("each of --layers", std::strtod(size.c_str(), nullptr), 1, 1000));
  }
  return training;
}

control::NetworkKind network_kind(const IdentifyOptions& options) {
  return options.model == "rbf" ? control::NetworkKind::kRbf : control::NetworkKind::kPerceptron;
}

std::size_t fitted_count(const IdentifyOptions& options, std::size_t samples) {
  return std::max<std::size_t>(
      static_cast<std::size_t>(static_cast<double>(samples) * (1 - options.holdout) + 1e-6), 1);
}

void judge_predictions(const IdentifyOptions& options, std::span<const double> x,
                       std::span<const double> measured, std::span<const double> predicted,
                       const control::LearningCurve& curve, Json& result, ReportPage& report) {
  const std::size_t fitted = fitted_count(options, measured.size());
  ReportPage::Rows& rows = report.add_table();
  const auto fit = [&](const char* key, const char* label, std::size_t from, std::size_t count) {
    const double percent = count > 1 ? control::fit_percent(measured.subspan(from, count),
                                                            predicted.subspan(from, count))
                                     : NAN;
    result["fit_percent"][key] = std::isfinite(percent) ? Json(percent) : Json();
    if (std::isfinite(percent))
      rows.push_back({label, fmt::format("{:.1f}%", percent), fmt::format("{} samples", count)});
  };
  fit("held_out", "fit, held out", fitted, measured.size() - fitted);
  fit("fitted", "fit, fitted part", 0, fitted);
  fit("whole", "fit, whole", 0, measured.size());
  result.update({{"model", options.model}, {"samples", measured.size()}});
  if (!curve.empty()) {
    result["learning_curve"] = curve;
    report.figures.push_back(
        {options.model == "rbf" ? "Width and regularisation tried" : "Epoch",
         "",
         {Chart{"Learning curve: RMS error", ""}.add("fitted part", 1, curve)}});
  }
  if (!options.predictions_file) return;
  std::string csv = options.curve ? "input,measured,predicted\n" : "t_s,measured,predicted\n";
  for (std::size_t i = 0; i < x.size(); ++i)
    fmt::format_to(std::back_inserter(csv), "{:.12g},{},{:.9g}\n", x[i], measured[i], predicted[i]);
  write_output_file(*options.predictions_file, csv);
}

}  // namespace motord::cli
