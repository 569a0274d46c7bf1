#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "api/error.h"
#include "cli/lab/identify/fitting.h"

namespace motord::cli {

ExitStatus identify_curve(Invocation& invocation, const IdentifyOptions& options) {
  check_choice("with --curve, --model", options.model, {"mlp", "rbf"});
  if (options.save_file)
    throw api::BadInput("a curve is no motor, so it cannot be saved; --predictions writes it out");
  const control::TrainingOptions training = training_options(options);
  const control::Recording pairs = options.source.read_pairs(invocation);
  const std::size_t fitted = fitted_count(options, pairs.input.size());
  if (fitted > 100'000) throw api::BadInput("a curve is learned from at most 100,000 points");
  control::LearningCurve curve;
  const auto learned =
      control::learn_curve(network_kind(options), std::span(pairs.input).first(fitted),
                           std::span(pairs.speed).first(fitted), training, curve);
  std::vector<double> predicted(pairs.input.size());
  std::ranges::transform(pairs.input, predicted.begin(), learned);

  std::vector<std::size_t> order(predicted.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return pairs.input[i]; });
  const auto sorted = [&](const std::vector<double>& values) {
    std::vector<double> result(order.size());
    std::ranges::transform(order, result.begin(), [&](std::size_t i) { return values[i]; });
    return result;
  };
  Json result;
  ReportPage report{options.model + " curve"};
  report.figures.push_back({*options.source.input,
                            "",
                            {Chart{*options.source.speed}
                                 .add("learned", sorted(pairs.input), sorted(predicted), {2})
                                 .add("measured", sorted(pairs.input), sorted(pairs.speed), {1})}});
  judge_predictions(options, pairs.input, pairs.speed, predicted, curve, result, report);
  report.deliver(invocation, result, options.report_file);
  return ExitStatus::kDone;
}

}  // namespace motord::cli
