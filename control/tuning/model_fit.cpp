#include "control/tuning/model_fit.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "control/fitting/least_squares.h"

namespace motord::control {
namespace {

enum Parameter : int {
  kLogGain,
  kLogEmf,
  kLogLag,
  kSliding,
  kDeadZone,
  kLoad,
  kCoastGap,
  kLogCoastPulse,
  kViscous
};
constexpr int kPriors = 5;
constexpr int kBrakingParameters = kCoastGap;
constexpr int kCoastingParameters = kViscous + 1;

MotorModel model_of(const Eigen::VectorXd& x) {
  MotorModel model{.gain_per_s = std::exp(std::clamp(x(kLogGain), -5.0, 8.0)),
                   .back_emf = std::exp(std::clamp(x(kLogEmf), -3.0, 3.0)),
                   .lag_s = std::exp(std::clamp(x(kLogLag), -10.0, -2.0)),
                   .friction = std::abs(x(kSliding)),
                   .dead_zone = std::abs(x(kDeadZone))};
  if (x.size() == kCoastingParameters) {
    model.dead_zone = std::min(model.dead_zone, 0.08);
    model.coast_gap = std::max(std::abs(x(kCoastGap)), 1e-3);
    model.coast_pulse = std::exp(std::clamp(x(kLogCoastPulse), -4.5, 0.5));
  }
  return model;
}

class StepProblem {
 public:
  explicit StepProblem(const StepRecording& recording)
      : recording_(recording), path_(recording.points.size() + 1) {
    for (std::size_t i = 0; i < recording.points.size(); ++i) {
      const StepRecording::Point& point = recording.points[i];
      const bool inside =
          point.window_s + point.end_age_s < static_cast<double>(i) * recording.interval_s;
      if (point.window_s > 0 && inside) measured_.push_back(i);
    }
  }

  [[nodiscard]] Eigen::Index size() const { return std::ssize(measured_); }
  [[nodiscard]] Eigen::VectorXd speeds() const {
    return Eigen::VectorXd::NullaryExpr(
        size(), [&](Eigen::Index i) -> double { return point(i).speed_pu; });
  }

  // The model's free run, averaged over the windows that were measured.
  Eigen::VectorXd predict(const Eigen::VectorXd& x) {
    // While a bridge coasts, viscous friction no longer hides in the back-EMF.
    simulate(model_of(x), x(kLoad), x.size() > kViscous ? x(kViscous) : 0);
    return Eigen::VectorXd::NullaryExpr(size(), [&](Eigen::Index i) {
      const double end_s =
          static_cast<double>(measured_[i] + 1) * recording_.interval_s - point(i).end_age_s;
      return (position_at(end_s) - position_at(end_s - point(i).window_s)) / point(i).window_s;
    });
  }

  LeastSquaresFit solve(const Eigen::VectorXd& start) {
    const Eigen::VectorXd measured = speeds();
    return least_squares(
        [&](const Eigen::VectorXd& x, Eigen::VectorXd& residuals) {
          weigh(predict(x) - measured, residuals);
          const bool coasting = x.size() == kCoastingParameters;
          // What holds unless the data insist. Steps one way cannot tell a dead zone or a load from
          // friction, and a coasting bridge's gap, about a half, could pass for a dead zone.
          residuals.tail<kPriors>() << (coasting ? 0.1 : 0.01) * x(kDeadZone), 0.03 * x(kLoad),
              coasting ? 0.1 * (x(kCoastGap) - 0.5) : 0, 0.003 * (x(kLogLag) - std::log(5e-4)),
              coasting ? 0.01 * (x(kLogCoastPulse) - std::log(0.2)) : 0;
        },
        size() + kPriors, start);
  }

 private:
  struct PathPoint {
    double position = 0;
    double speed_pu = 0;
  };

  [[nodiscard]] const StepRecording::Point& point(Eigen::Index i) const {
    return recording_.points[measured_[i]];
  }

  // The quick part of the error decides the loop's gain and lag. The slow part is mostly loads
  // that the model has no term for, so it counts for less.
  void weigh(const Eigen::VectorXd& errors, Eigen::VectorXd& residuals) const {
    double slow = 0;
    for (Eigen::Index i = 0; i < size(); ++i) {
      slow += lag_weight(std::max<double>(recording_.interval_s, point(i).window_s / 4), 0.02) *
              (errors(i) - slow);
      residuals(i) = errors(i) - 0.9 * slow;
    }
  }

  void simulate(const MotorModel& model, double load, double viscous) {
    const int steps = static_cast<int>(std::ceil(recording_.interval_s / 0.55e-3));
    const double step_s = recording_.interval_s / steps;
    const double decay = std::exp(-step_s / model.lag_s);
    const double mean = (1 - decay) * model.lag_s / step_s;
    const double kick = model.gain_per_s * step_s;
    PathPoint now{.speed_pu = recording_.start_speed_pu};
    double current = 0;
    double change = 0;
    path_[0] = now;
    for (std::size_t i = 0; i < recording_.points.size(); ++i) {
      for (int step = 0; step < steps; ++step) {
        const double midway_pu = now.speed_pu + change / 2;
        const double target =
            model.drive_from(recording_.points[i].duty, midway_pu) - model.back_emf * midway_pu;
        const double unbraked =
            now.speed_pu + kick * (target + (current - target) * mean - load - viscous * midway_pu);
        current = target + (current - target) * decay;
        change = std::clamp(
                     unbraked - std::clamp(unbraked, -kick * model.friction, kick * model.friction),
                     -10.0, 10.0) -
                 now.speed_pu;
        now = {now.position + (now.speed_pu + change / 2) * step_s, now.speed_pu + change};
      }
      path_[i + 1] = now;
    }
  }

  [[nodiscard]] double position_at(double time_s) const {
    const double place = time_s / recording_.interval_s;
    const auto index = std::min(static_cast<std::size_t>(std::max(place, 0.0)), path_.size() - 2);
    const double share = place - static_cast<double>(index);
    const PathPoint& from = path_[index];
    const PathPoint& to = path_[index + 1];
    return from.position + share * (to.position - from.position) -
           share * (1 - share) / 2 * (to.speed_pu - from.speed_pu) * recording_.interval_s;
  }

  const StepRecording& recording_;
  std::vector<std::size_t> measured_;
  std::vector<PathPoint> path_;
};

// Starts from the best of a wide range of gains.
LeastSquaresFit fit_from(StepProblem& problem, Eigen::VectorXd start) {
  const Eigen::VectorXd measured = problem.speeds();
  double best_gain = 0;
  double least_error = HUGE_VAL;
  for (int power = -1; power <= 6; ++power) {
    start(kLogGain) = power;
    const double error = (problem.predict(start) - measured).squaredNorm();
    if (error < least_error) {
      least_error = error;
      best_gain = power;
    }
  }
  start(kLogGain) = best_gain;
  return problem.solve(start);
}

}  // namespace

ModelFit fit_motor_model(const StepRecording& recording) {
  constexpr double kLeastFitPercent = 75;
  StepProblem problem(recording);
  if (problem.size() < 60) {
    throw std::runtime_error(
        "the shaft hardly turned; check its load and the duty and current limits");
  }
  const Eigen::VectorXd measured = problem.speeds();
  const auto fit_percent = [&](const LeastSquaresFit& fit) {
    return 100 * (1 - (problem.predict(fit.parameters) - measured).norm() /
                          (measured.array() - measured.mean()).matrix().norm());
  };

  Eigen::VectorXd start(kCoastingParameters);
  start << 0, 0, std::log(1e-3), 0.03, 0.01, 0, 0.5, 0, 0;
  LeastSquaresFit fit = fit_from(problem, start.head(kBrakingParameters));
  // A bridge that coasts between pulses has to earn its further parameters.
  if (fit_percent(fit) < 98) {
    start(kLogEmf) = std::log(0.5);
    // No switch's dead time is as wide as a quarter of the period.
    double to_beat = (model_of(fit.parameters).dead_zone > 0.25 ? 2 : 0.7) * fit.sum_of_squares;
    // If the current never flowed throughout, only gain × pulse shows. The lower gain is the safer.
    for (const double pulse : {0.3, 0.07, 0.02}) {
      // Little enough that the pulses alone turn the shaft, or the fit would see no slope.
      start(kSliding) = pulse / 10;
      start(kLogCoastPulse) = std::log(pulse);
      const LeastSquaresFit coasting = fit_from(problem, start);
      if (coasting.sum_of_squares >= to_beat) continue;
      fit = coasting;
      to_beat = 0.7 * fit.sum_of_squares;
    }
  }

  const ModelFit result{model_of(fit.parameters), fit_percent(fit), measured.cwiseAbs().maxCoeff()};
  if (!(result.fit_percent >= kLeastFitPercent)) {
    throw std::runtime_error("no motor model explains the steps (the best fits " +
                             std::to_string(std::lround(std::max(0.0, result.fit_percent))) +
                             "%); check for a changing load, a loose coupling or a weak supply");
  }
  if (result.model.time_constant_s() > 30) {
    throw std::runtime_error(
        "the motor is too slow to identify: its time constant seems to be over 30 s");
  }
  return result;
}

}  // namespace motord::control
