#include "cli/report/figure.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "control/controllers/controller_table.h"

namespace motord::cli {
namespace {

constexpr int kXDigits = 12;
constexpr int kYDigits = 7;

double rounded_to_decimals(double value, double decimals) {
  const double scale = std::pow(10, decimals);
  const double rounded = std::round(value * scale) / scale + 0.0;  // Adding zero turns -0 into 0.
  return std::isfinite(rounded) ? rounded : value;
}

double rounded_to_digits(double value, int digits) {
  return rounded_to_decimals(value, digits - 1 - std::floor(std::log10(std::abs(value))));
}

// Evenly spaced values go as their first and their step, which halves the page.
Json x_json(std::vector<double> x) {
  if (x.size() > 2) {
    const double step = (x.back() - x.front()) / static_cast<double>(x.size() - 1);
    bool even = step > 0;
    for (std::size_t i = 0; even && i < x.size(); ++i)
      even = std::abs(x.front() + step * static_cast<double>(i) - x[i]) < 0.01 * step;
    if (even) {
      return {{"first", rounded_to_digits(x.front(), kXDigits)},
              {"step", rounded_to_digits(step, kXDigits)}};
    }
  }
  for (double& value : x) value = rounded_to_digits(value, kXDigits);
  return x;
}

}  // namespace

Trace::Trace(std::string name, TraceStyle style, std::size_t most_points)
    : name_(std::move(name)),
      style_(style),
      most_stretches_(2 * std::max<std::size_t>((most_points + 3) / 4, 1)) {}

void Trace::Stretch::extend(const Stretch& next) {
  const std::array values{early_y, late_y, next.early_y, next.late_y};
  const auto low = std::ranges::min_element(
                       values, {}, [](double y) { return std::isfinite(y) ? y : HUGE_VAL; }) -
                   values.begin();
  const auto high = std::ranges::max_element(
                        values, {}, [](double y) { return std::isfinite(y) ? y : -HUGE_VAL; }) -
                    values.begin();
  *this = {first_x, next.last_x, values.at(std::min(low, high)), values.at(std::max(low, high))};
}

void Trace::double_stretches() {
  for (std::size_t i = 0; i < stretches_.size() / 2; ++i) {
    stretches_[i] = stretches_[2 * i];
    stretches_[i].extend(stretches_[2 * i + 1]);
  }
  stretches_.resize(stretches_.size() / 2);
  stretch_points_ *= 2;
}

void Trace::add(double x, double y) {
  if (points_++ % stretch_points_ == 0) {
    if (stretches_.size() == most_stretches_) double_stretches();
    stretches_.push_back({x, x, y, y});
  } else if (thinned()) {
    stretches_.back().extend({x, x, y, y});
  } else {
    stretches_.back().last_x = x;
    stretches_.back().late_y = y;
  }
}

Json Trace::json() const {
  std::vector<double> x;
  std::vector<double> y;
  for (const Stretch& stretch : stretches_) {
    x.insert(x.end(), {stretch.first_x, stretch.last_x});
    y.insert(y.end(), {stretch.early_y, stretch.late_y});
  }
  if (points_ % stretch_points_ == 1) {
    x.pop_back();
    y.pop_back();
  }
  // What is not finite is written as null.
  for (double& value : y) {
    value = style_.decimals ? rounded_to_decimals(value, *style_.decimals)
                            : rounded_to_digits(value, kYDigits);
  }
  Json trace{{"name", name_}, {"x", x_json(std::move(x))}, {"y", y}};
  if (style_.colour) trace["colour"] = *style_.colour;
  if (style_.dashed) trace["dashed"] = true;
  return trace;
}

Chart& Chart::add(std::string name, std::span<const double> x, std::span<const double> y,
                  TraceStyle style) {
  // No laboratory page has more than a few long traces.
  Trace& trace = traces.emplace_back(std::move(name), style, kMostPagePoints / 4);
  for (std::size_t i = 0; i < y.size(); ++i) trace.add(x[i], y[i]);
  return *this;
}

Chart& Chart::add(std::string name, double step, std::span<const double> y, TraceStyle style) {
  std::vector<double> x(y.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = step * static_cast<double>(i + 1);
  return add(std::move(name), x, y, style);
}

Json Figure::json() const {
  Json figure{
      {"x_label", x_label}, {"x_unit", x_unit}, {"log_x", log_x}, {"charts", Json::array()}};
  for (const Chart& chart : charts) {
    Json& entry =
        figure["charts"].emplace_back(Json{{"title", chart.title}, {"traces", Json::array()}});
    if (chart.unit) entry["unit"] = *chart.unit;
    for (const Trace& trace : chart.traces) entry["traces"].push_back(trace.json());
  }
  return figure;
}

int controller_colour(const std::string& controller) {
  constexpr std::ptrdiff_t kColours = 6;
  const std::vector<std::string>& names = control::controller_names();
  return static_cast<int>(1 + (std::ranges::find(names, controller) - names.begin()) % kColours);
}

}  // namespace motord::cli
