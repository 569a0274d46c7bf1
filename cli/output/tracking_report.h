#pragma once

#include <string>
#include <vector>

#include "api/json.h"
#include "control/analysis/tracking_score.h"

namespace motord::cli {

struct NamedFigures {
  std::string controller;
  control::TrackingFigures figures;
};

Json figures_json(const NamedFigures& result);
// The first row is the headings.
std::vector<std::vector<std::string>> figures_rows(const std::vector<NamedFigures>& results);
std::string figures_table(const std::vector<NamedFigures>& results);

}  // namespace motord::cli
