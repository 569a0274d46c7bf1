#include "cli/output/tracking_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/optional_json.h"
#include "cli/output/terminal.h"

namespace motord::cli {

Json figures_json(const NamedFigures& result) {
  const control::TrackingFigures& figures = result.figures;
  return {{"controller", result.controller},
          {"rms_error_rpm", figures.rms_error},
          {"integral_error_rpm_s", figures.integral_error},
          {"peak_error_rpm", figures.peak_error},
          {"overshoot_percent", json_or_null(figures.overshoot_percent)},
          {"settling_s", json_or_null(figures.settling_s)},
          {"effort_per_s", figures.effort_per_s}};
}

std::vector<std::vector<std::string>> figures_rows(const std::vector<NamedFigures>& results) {
  std::vector<std::vector<std::string>> rows{{"controller", "RMS error", "integral error",
                                              "peak error", "overshoot", "settling", "effort"}};
  for (const auto& [controller, figures] : results) {
    rows.push_back(
        {controller, fmt::format("{:.3f} rpm", figures.rms_error),
         fmt::format("{:.3f} rpm·s", figures.integral_error),
         fmt::format("{:.2f} rpm", figures.peak_error),
         figures.overshoot_percent ? fmt::format("{:.1f}%", *figures.overshoot_percent) : "-",
         figures.settling_s ? fmt::format("{:.3f} s", *figures.settling_s) : "-",
         fmt::format("{:.2f} /s", figures.effort_per_s)});
  }
  return rows;
}

std::string figures_table(const std::vector<NamedFigures>& results) {
  return table(figures_rows(results));
}

}  // namespace motord::cli
