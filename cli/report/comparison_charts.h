#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/report/figure.h"
#include "daemon/log/sample.h"

namespace motord::cli {

// Collects the ticks of controllers that play one scenario in turn.
class ComparisonCharts {
 public:
  explicit ComparisonCharts(std::size_t controllers);

  void begin(const std::string& controller);
  // Its time counts from the scenario's start.
  void add(const Sample& sample);
  [[nodiscard]] Figure figure() const;

 private:
  struct Turn {
    Trace reference;
    Trace speed;
    Trace error;
    Trace duty;
    std::size_t tracked_ticks = 0;
  };

  std::size_t most_points_;  // For each trace.
  std::vector<Turn> turns_;
};

}  // namespace motord::cli
