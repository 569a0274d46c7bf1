#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/json.h"

namespace motord::cli {

// Over all of a page's traces. It keeps the file to several megabytes.
inline constexpr std::size_t kMostPagePoints = 400'000;

struct TraceStyle {
  std::optional<int> colour;  // From 0 to 6; by default the page chooses.
  bool dashed = false;
  std::optional<int> decimals;  // By default seven significant digits.
};

inline constexpr TraceStyle kReferenceStyle{.colour = 0, .dashed = true};

// One line of a chart. Past `most_points` it keeps only the lowest and the highest of each stretch,
// so its memory is bounded and no spike is lost.
class Trace {
 public:
  Trace(std::string name, TraceStyle style, std::size_t most_points);

  // In order of x. A y that is not finite breaks the line.
  void add(double x, double y);

  [[nodiscard]] bool thinned() const { return stretch_points_ > 2; }
  [[nodiscard]] std::size_t stretch_points() const { return stretch_points_; }
  [[nodiscard]] Json json() const;

 private:
  struct Stretch {
    double first_x = 0;
    double last_x = 0;
    // The two extremes, in the order in which they came.
    double early_y = 0;
    double late_y = 0;

    void extend(const Stretch& next);
  };
  void double_stretches();

  std::string name_;
  TraceStyle style_;
  std::size_t most_stretches_;
  std::size_t stretch_points_ = 2;
  std::size_t points_ = 0;
  std::vector<Stretch> stretches_;
};

struct Chart {
  std::string title;
  std::optional<std::string> unit;  // By default the page reads it from a title such as "late_us".
  std::vector<Trace> traces;

  Chart& add(std::string name, std::span<const double> x, std::span<const double> y,
             TraceStyle style = {});
  // For y at x = step, 2 step, ...
  Chart& add(std::string name, double step, std::span<const double> y, TraceStyle style = {});
};

// Charts that share their x axis.
struct Figure {
  std::string x_label;
  std::string x_unit;
  std::vector<Chart> charts;
  bool log_x = false;

  [[nodiscard]] Json json() const;
};

// The same on every page.
int controller_colour(const std::string& controller);

}  // namespace motord::cli
