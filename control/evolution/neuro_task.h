#pragma once

#include <array>
#include <vector>

#include "control/identification/recording.h"
#include "control/networks/neuro_network.h"

namespace motord::control {

// What an evolved network must do: make a plant answer its setpoint as a first-order lag would.
struct NeuroTask {
  struct Episode {
    std::vector<double> setpoint;
    std::vector<double> wanted;
  };
  struct SineResponse {
    double gain = 0;
    double phase_deg = 0;
  };

  Stepper plant;  // At rest. Each episode takes a copy.
  double period_s = 0;
  double episode_s = 0;
  double reference_time_s = 0;
  double full_step = 1;
  DutyRange range;
  NeuroNetwork shape;  // Its size and scales.

  // A frequency of zero gives a step.
  [[nodiscard]] Episode episode(double amplitude, double frequency_hz) const;
  // Steps of +1, 0 and −1 of the full step.
  [[nodiscard]] std::vector<Episode> steps() const;
  // From half the reference model's corner up to five times it.
  [[nodiscard]] std::array<double, 5> frequencies_hz() const;
  [[nodiscard]] std::vector<Episode> sines() const;

  [[nodiscard]] std::vector<double> response(const NeuroNetwork& network,
                                             const Episode& episode) const;
  // The RMS distance from what is wanted, with each episode relative to its own size.
  [[nodiscard]] double cost(const NeuroNetwork& network,
                            const std::vector<Episode>& episodes) const;
  // Of a response to a sine, over its last whole cycles.
  [[nodiscard]] SineResponse analyse_sine(const std::vector<double>& response, double amplitude,
                                          double frequency_hz) const;
};

// The published experiment's plant: 1 / (T²s² + 2Tζs + 1) with T = 0.5 and ζ = 0.1, at 0.01 s.
NeuroTask published_task(std::size_t hidden);
// For a motor from duty to pu that steps at `period_s`.
NeuroTask motor_task(Stepper motor, double period_s, double time_constant_s, double settling_s,
                     std::size_t hidden);

}  // namespace motord::control
