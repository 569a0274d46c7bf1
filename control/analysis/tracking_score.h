#pragma once

#include <optional>

namespace motord::control {

// How well a speed followed its reference, in the units of the samples.
struct TrackingFigures {
  double duration_s = 0;
  double rms_error = 0;
  double integral_error = 0;  // Of the error's magnitude over time.
  double peak_error = 0;
  double effort_per_s = 0;  // The duty's total variation.
  // The worst over the setpoint's steps; empty if it had none.
  std::optional<double> overshoot_percent;
  // To within 2% of the step. A step that never settles counts its whole length.
  std::optional<double> settling_s;
};

class TrackingScore {
 public:
  struct Point {
    double t_s = 0;
    double setpoint = 0;
    double reference = 0;
    double speed = 0;
    double duty = 0;
    bool closed_loop = true;  // In open loop there is nothing to follow, so only effort counts.
  };

  void add(const Point& point);
  [[nodiscard]] TrackingFigures figures() const;

 private:
  struct SetpointStep {
    double start_s = 0;
    double size = 0;
    bool jump = false;
    double overshoot = 0;
    double unsettled_until_s = 0;
  };
  void count_step(TrackingFigures& figures) const;

  std::optional<Point> previous_;
  double square_error_s_ = 0;
  double variation_ = 0;
  SetpointStep step_;
  TrackingFigures figures_;
};

}  // namespace motord::control
