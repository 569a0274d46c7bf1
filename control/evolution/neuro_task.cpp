#include "control/evolution/neuro_task.h"

#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "control/model/state_space.h"

namespace motord::control {

NeuroTask::Episode NeuroTask::episode(double amplitude, double frequency_hz) const {
  Episode result;
  double wanted = 0;
  for (int k = 0; k < std::lround(episode_s / period_s); ++k) {
    const double setpoint =
        amplitude *
        (frequency_hz == 0 ? 1 : std::sin(2 * std::numbers::pi * frequency_hz * k * period_s));
    wanted -= std::expm1(-period_s / reference_time_s) * (setpoint - wanted);
    result.setpoint.push_back(setpoint);
    result.wanted.push_back(wanted);
  }
  return result;
}

std::vector<NeuroTask::Episode> NeuroTask::steps() const {
  return {episode(full_step, 0), episode(0, 0), episode(-full_step, 0)};
}

std::array<double, 5> NeuroTask::frequencies_hz() const {
  std::array frequencies{0.5, 1.5, 2.5, 3.5, 5.0};
  for (double& frequency : frequencies) frequency /= 2 * std::numbers::pi * reference_time_s;
  return frequencies;
}

std::vector<NeuroTask::Episode> NeuroTask::sines() const {
  std::vector<Episode> episodes;
  for (const double frequency_hz : frequencies_hz()) {
    for (const double share : {0.1, 1.0})
      episodes.push_back(episode(share * full_step, frequency_hz));
  }
  return episodes;
}

[[gnu::flatten]] std::vector<double> NeuroTask::response(const NeuroNetwork& network,
                                                         const Episode& episode) const {
  Stepper step = plant;
  NeuroLaw law;
  std::vector<double> outputs;
  outputs.reserve(episode.setpoint.size());
  double output = 0;
  for (const double setpoint : episode.setpoint) {
    outputs.push_back(output =
                          step(range.clamp(law.step(network, setpoint - output, period_s, range))));
  }
  return outputs;
}

double NeuroTask::cost(const NeuroNetwork& network, const std::vector<Episode>& episodes) const {
  double sum = 0;
  for (const Episode& episode : episodes) {
    const double size = peak_of(episode.wanted);
    sum += square(rms_difference(episode.wanted, response(network, episode)) /
                  (size > 0 ? size : full_step));
  }
  return std::isfinite(sum) ? std::sqrt(sum / static_cast<double>(episodes.size())) : HUGE_VAL;
}

NeuroTask::SineResponse NeuroTask::analyse_sine(const std::vector<double>& response,
                                                double amplitude, double frequency_hz) const {
  const double cycles = std::max(std::floor(frequency_hz * episode_s / 2), 1.0);
  const auto count = static_cast<std::size_t>(std::lround(cycles / frequency_hz / period_s));
  std::complex<double> sum;
  for (std::size_t k = response.size() - count; k < response.size(); ++k) {
    sum += response[k] *
           std::polar(1.0, std::numbers::pi *
                               (0.5 - 2 * frequency_hz * static_cast<double>(k + 1) * period_s));
  }
  return {2 * std::abs(sum) / static_cast<double>(count) / amplitude,
          std::arg(sum) * 180 / std::numbers::pi};
}

NeuroTask published_task(std::size_t hidden) {
  constexpr double kTimeS = 0.5;
  constexpr double kDamping = 0.1;
  constexpr double kPeriodS = 0.01;
  StateSpace<2> system;
  system.a << 0, 1, -1 / square(kTimeS), -2 * kDamping / kTimeS;
  system.b << 0, 1 / square(kTimeS);
  return {.plant = [system = discretised(system, kPeriodS), x = Eigen::Vector2d(0, 0)](
                       double input) mutable { return (x = system.a * x + system.b * input)(0); },
          .period_s = kPeriodS,
          .episode_s = 10,
          .reference_time_s = kTimeS,
          .range = {-HUGE_VAL, HUGE_VAL},
          .shape = {.hidden = hidden,
                    .time_scale_s = kTimeS,
                    .input_scale = 0.1,
                    .output_scale = 80.0 / static_cast<double>(hidden)}};
}

NeuroTask motor_task(Stepper motor, double period_s, double time_constant_s, double settling_s,
                     std::size_t hidden) {
  const double reference_time_s = settling_s / 4;
  // Enough for three times the gain that cancels the motor's own lag.
  const double most_gain = 3 * std::max(time_constant_s / reference_time_s, 1.0);
  return {.plant = std::move(motor),
          .period_s = period_s,
          .episode_s = 16 * reference_time_s,
          .reference_time_s = reference_time_s,
          .full_step = 0.9 / std::max(most_gain / 3, 1.5),
          .shape = {.hidden = hidden,
                    .time_scale_s = reference_time_s,
                    .input_scale = 0.5,
                    .output_scale = 4 * most_gain / static_cast<double>(hidden)}};
}

}  // namespace motord::control
