#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "control/bench_scale.h"
#include "control/networks/quick_tanh.h"

namespace motord::control {

// A 3-N-1 network with sigmoid hidden units, from an error, its integral and its derivative to a
// control signal. Its weights lie in −1…1, so the scales set the gains within its reach.
struct NeuroNetwork {
  static constexpr std::size_t kMostHidden = 10;
  static constexpr std::size_t weight_count(std::size_t hidden) { return 5 * hidden + 1; }

  std::size_t hidden = 4;
  // Of each hidden unit: three inputs, its bias, its output. Then the output's bias. Untrained,
  // one unit is a gentle PI controller.
  std::array<double, 5 * kMostHidden + 1> weights{0.5, 0.5, 0, 0, 0.5};
  double time_scale_s = 0.06;  // Makes the integral and the derivative pure numbers.
  double input_scale = 1;
  double output_scale = 16;

  [[nodiscard]] double output(double error, double integral_s, double derivative_per_s) const {
    const std::array inputs{error, integral_s / time_scale_s, derivative_per_s * time_scale_s};
    double sum = 0;
    for (std::size_t unit = 0; unit < hidden; ++unit) {
      const double* w = &weights[5 * unit];
      const double excitation = input_scale * (w[0] * inputs[0] + w[1] * inputs[1] +
                                               w[2] * inputs[2] + kBiasInput * w[3]);
      sum += w[4] * quick_tanh(excitation / 2);  // The sigmoid, from −1 to 1.
    }
    return output_scale * (sum + input_scale * kBiasInput * weights[5 * hidden]);
  }

 private:
  // Small, or a bias that is one bit off would drive the plant by itself.
  static constexpr double kBiasInput = 0.05;
};

// The network with the integrator and the filtered derivative that feed it.
class NeuroLaw {
 public:
  void reset(double error, double integral_s) {
    smooth_error_ = error;
    integral_s_ = integral_s;
    derivative_per_s_ = 0;
  }

  double step(const NeuroNetwork& network, double error, double dt_s, DutyRange range) {
    const double change = lag_weight(dt_s, network.time_scale_s / 8) * (error - smooth_error_);
    smooth_error_ += change;
    derivative_per_s_ = change / dt_s;
    const double output = network.output(error, integral_s_, derivative_per_s_);
    if (error * (output - range.clamp(output)) <= 0) integral_s_ += error * dt_s;
    return output;
  }

 private:
  double smooth_error_ = 0;
  double integral_s_ = 0;
  double derivative_per_s_ = 0;
};

}  // namespace motord::control
