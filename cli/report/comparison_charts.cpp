#include "cli/report/comparison_charts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace motord::cli {
namespace {

int decimals_of(double Sample::* field) {
  return std::ranges::find(kColumns, field, &Column::field)->decimals;
}

}  // namespace

ComparisonCharts::ComparisonCharts(std::size_t controllers)
    : most_points_(kMostPagePoints / (3 * controllers + 1)) {}

void ComparisonCharts::begin(const std::string& controller) {
  const auto trace = [&](const std::string& name, TraceStyle style, double Sample::* field) {
    style.decimals = decimals_of(field);
    return Trace(name, style, most_points_);
  };
  const TraceStyle style{.colour = controller_colour(controller)};
  turns_.push_back({trace("reference", kReferenceStyle, &Sample::reference_rpm),
                    trace(controller, style, &Sample::speed_rpm),
                    trace(controller, style, &Sample::control_error_rpm),
                    trace(controller, style, &Sample::duty)});
}

void ComparisonCharts::add(const Sample& sample) {
  Turn& turn = turns_.back();
  const bool tracked = sample.closed_loop != 0;
  const double reference_rpm = tracked ? sample.reference_rpm : NAN;
  turn.reference.add(sample.t_s, reference_rpm);
  turn.speed.add(sample.t_s, sample.speed_rpm);
  turn.error.add(sample.t_s, reference_rpm - sample.speed_rpm);
  turn.duty.add(sample.t_s, sample.duty);
  turn.tracked_ticks += tracked ? 1 : 0;
}

Figure ComparisonCharts::figure() const {
  // All have the same reference, but a fault cuts it short.
  Chart speed{
      "Speed", "rpm", {std::ranges::max_element(turns_, {}, &Turn::tracked_ticks)->reference}};
  Chart error{"Error", "rpm"};
  Chart duty{"Duty", ""};
  for (const Turn& turn : turns_) {
    speed.traces.push_back(turn.speed);
    error.traces.push_back(turn.error);
    duty.traces.push_back(turn.duty);
  }
  return {"Time", "s", {std::move(speed), std::move(error), std::move(duty)}};
}

}  // namespace motord::cli
