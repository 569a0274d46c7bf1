#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace motord::control {

// Samples as they were taken, in any units. Time never goes back, and each input holds until the
// next.
struct Recording {
  std::vector<double> time_s;
  std::vector<double> input;
  std::vector<double> speed;
  bool differenced = false;  // Each speed is the mean since the sample before.

  // Turns the positions in `speed` into speeds. Samples of the same time become one.
  void differentiate();
};

// The same at even intervals: input[k] holds from speed[k] to speed[k + 1].
struct Grid {
  double period_s = 0;
  bool differenced = false;
  std::vector<double> input;
  std::vector<double> speed;
};

// The usual interval of the first `count` samples. Throws std::invalid_argument if there is none,
// or if the whole recording is mostly gaps.
double usual_period_s(const Recording& recording, std::size_t count);
Grid on_grid(const Recording& recording, std::size_t count, double period_s);
// At most `most` consecutive points: those over which the speed varies most.
Grid liveliest_part(Grid grid, std::size_t most);

// Gives a model's next speed for an input held over one period.
using Stepper = std::function<double(double)>;

// From the first speed on, the model's own speeds as they would have been measured.
template <class Step>
void free_run(Step step, const Grid& grid, std::span<double> speeds) {
  double before = speeds[0] = grid.speed.front();
  for (std::size_t k = 1; k < speeds.size(); ++k) {
    const double now = step(grid.input[k - 1]);
    speeds[k] = grid.differenced ? (before + now) / 2 : now;
    before = now;
  }
}
template <class Step>
std::vector<double> free_run(Step step, const Grid& grid) {
  std::vector<double> speeds(grid.speed.size());
  free_run(std::move(step), grid, speeds);
  return speeds;
}

// A series on the grid, at the recording's own times.
std::vector<double> at_sample_times(const std::vector<double>& series, double period_s,
                                    const Recording& recording);
// 100 (1 − ‖error‖ / ‖measured − its mean‖)
double fit_percent(std::span<const double> measured, std::span<const double> predicted);
double rms_difference(std::span<const double> a, std::span<const double> b);
double peak_of(std::span<const double> values);

}  // namespace motord::control
