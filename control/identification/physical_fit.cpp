#include "control/identification/physical_fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "control/fitting/least_squares.h"

namespace motord::control {
namespace {

// In the order of kPhysicalParameters.
enum Term : int {
  kGainTerm,
  kTimeTerm,
  kDelayTerm,
  kLagTerm,
  kOffsetTerm,
  kFrictionTerm,
  kDeadZoneTerm,
  kSaturationTerm
};

struct Candidate {
  std::vector<int> terms;
  PhysicalModel model;
  double cost = HUGE_VAL;
};

class OutputError {
 public:
  explicit OutputError(const Grid& grid)
      : grid_(grid),
        measured_(grid.speed.data(), std::ssize(grid.speed)),
        input_peak_(peak_of(grid.input)) {
    std::vector<double> sizes(grid.speed.size());
    std::ranges::transform(grid.speed, sizes.begin(), [](double y) { return std::abs(y); });
    speed_peak_ = quantile(sizes, 0.98);
    if (speed_peak_ == 0) speed_peak_ = peak_of(grid.speed);
    if (input_peak_ == 0)
      throw std::invalid_argument("the input is zero throughout the part that is fitted");
    if (measured_.minCoeff() == measured_.maxCoeff())
      throw std::invalid_argument("the speed never changes in the part that is fitted");
    outlier_ = 0.1 * speed_peak_;
  }

  // The best of a coarse grid of time constants and delays, each with its least-squares gain.
  Candidate scan() {
    Candidate best{{kGainTerm, kTimeTerm, kDelayTerm}};
    Eigen::VectorXd run;
    for (double time_s = grid_.period_s; time_s < duration_s(); time_s *= 2.5) {
      for (const double delay_s : {grid_.period_s / 4, time_s / 3}) {
        PhysicalModel model{.gain = speed_peak_ / input_peak_,
                            .time_constant_s = time_s,
                            .delay_s = std::min(delay_s, duration_s() / 8)};
        predict(model, run);
        const double scale = run.dot(measured_.matrix()) / run.squaredNorm();
        if (std::isnormal(scale)) model.gain *= scale;
        fill_residuals(model, run);
        const double cost = run.squaredNorm();
        if (cost < best.cost) best = {best.terms, model, cost};
      }
    }
    return best;
  }

  // Gives up on a candidate that will not come under `useful_cost`, or is losing its saturation.
  [[nodiscard]] Candidate refine(Candidate candidate, double useful_cost = HUGE_VAL) const {
    const Eigen::VectorXd units = units_of(candidate);
    const auto model_at = [&](const Eigen::VectorXd& x) {
      return moved(candidate, x.cwiseProduct(units));
    };
    const auto is_futile = [&](const LeastSquaresFit& so_far, double last_gain) {
      constexpr double kStepsWorthWaiting = 20;
      const double saturation = model_at(so_far.parameters).saturation;
      return so_far.sum_of_squares - kStepsWorthWaiting * last_gain > useful_cost ||
             (std::isfinite(saturation) && saturation > 0.9 * input_peak_);
    };
    const LeastSquaresFit fit = least_squares(
        [&](const Eigen::VectorXd& x, Eigen::VectorXd& out) { fill_residuals(model_at(x), out); },
        measured_.size(), Eigen::VectorXd::Zero(units.size()), is_futile);
    Candidate result{candidate.terms, model_at(fit.parameters), fit.sum_of_squares};
    // A delay that presses against zero would hold up every other parameter.
    if (result.model.delay_s > grid_.period_s / 50 || std::erase(result.terms, kDelayTerm) == 0)
      return result;
    result.model.delay_s = 0;
    return refine(result, useful_cost);
  }

  // Only what lies far beyond the model's ordinary errors is an outlier.
  void rescale_outliers(const PhysicalModel& model) {
    Eigen::VectorXd sizes;
    predict(model, sizes);
    sizes = (sizes.array() - measured_).abs();
    outlier_ = std::max(0.1 * speed_peak_, 6 * quantile({sizes.begin(), sizes.end()}, 0.9));
  }

  [[nodiscard]] Candidate with_term(Candidate candidate, int term) const {
    candidate.terms.push_back(term);
    PhysicalModel& model = candidate.model;
    if (term == kLagTerm) model.lag_s = std::max(model.delay_s /= 2, model.time_constant_s / 20);
    if (term == kDelayTerm) model.delay_s = grid_.period_s / 2;
    if (term == kFrictionTerm) model.friction = 0.06 * speed_peak_;
    if (term == kDeadZoneTerm) model.dead_zone = 0.06 * input_peak_;
    if (term == kSaturationTerm) model.saturation = 0.7 * input_peak_;
    return candidate;
  }

  // Neighbouring errors are alike, so they count for fewer.
  [[nodiscard]] double independent_samples(const PhysicalModel& model) const {
    const Eigen::VectorXd r = residuals(model);
    const double likeness = std::clamp(
        r.head(r.size() - 1).dot(r.tail(r.size() - 1)) / std::max(r.squaredNorm(), 1e-300), 0.0,
        1.0);
    return std::max(static_cast<double>(r.size()) * (1 - likeness) / (1 + likeness), 20.0);
  }

  [[nodiscard]] Eigen::VectorXd standard_errors(const Candidate& candidate) const {
    constexpr double kNudge = 1e-4;
    const Eigen::VectorXd units = units_of(candidate);
    const Eigen::VectorXd here = residuals(candidate.model);
    Eigen::MatrixXd jacobian(here.size(), units.size());
    for (Eigen::Index i = 0; i < units.size(); ++i) {
      jacobian.col(i) =
          (residuals(moved(candidate, kNudge * units(i) * Eigen::VectorXd::Unit(units.size(), i))) -
           here) /
          kNudge;
    }
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(units.size(), units.size());
    const Eigen::MatrixXd covariance =
        (jacobian.transpose().lazyProduct(jacobian) + 1e-12 * identity).llt().solve(identity);
    return (covariance.diagonal() * here.squaredNorm() / independent_samples(candidate.model))
        .cwiseSqrt()
        .cwiseProduct(units);
  }

  // A slight bend near the largest input must not cap every larger one.
  [[nodiscard]] bool shows_its_saturation(const PhysicalModel& model) const {
    return std::isinf(model.saturation) || model.saturation < 0.8 * input_peak_;
  }

  [[nodiscard]] bool is_two_way() const {
    return std::min(measured_.maxCoeff(), -measured_.minCoeff()) > 0.1 * speed_peak_;
  }

 private:
  static double quantile(std::vector<double> values, double share) {
    const auto place = values.begin() +
                       static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
  }
  [[nodiscard]] double duration_s() const {
    return grid_.period_s * static_cast<double>(measured_.size());
  }

  // How large a change of each parameter is a large one.
  [[nodiscard]] Eigen::VectorXd units_of(const Candidate& candidate) const {
    const double time_s = candidate.model.time_constant_s;
    const std::array all{speed_peak_ / input_peak_,
                         time_s,
                         time_s,
                         time_s,
                         speed_peak_,
                         speed_peak_,
                         input_peak_,
                         input_peak_};
    return Eigen::VectorXd::NullaryExpr(std::ssize(candidate.terms),
                                        [&](Eigen::Index i) { return all[candidate.terms[i]]; });
  }

  [[nodiscard]] PhysicalModel moved(const Candidate& candidate,
                                    const Eigen::VectorXd& change) const {
    PhysicalModel model = candidate.model;
    for (Eigen::Index i = 0; i < change.size(); ++i)
      model.*kPhysicalParameters[candidate.terms[i]].member += change(i);
    for (double* size :
         {&model.delay_s, &model.lag_s, &model.friction, &model.dead_zone, &model.saturation})
      *size = std::abs(*size);
    model.time_constant_s = std::max(std::abs(model.time_constant_s), grid_.period_s / 20);
    model.delay_s = std::min(model.delay_s, duration_s() / 2);
    return model;
  }

  [[gnu::flatten]] void predict(const PhysicalModel& model, Eigen::VectorXd& speeds) const {
    speeds.resize(measured_.size());
    free_run(PhysicalRun(model, grid_.period_s, grid_.speed.front()), grid_,
             {speeds.data(), grid_.speed.size()});
  }

  // Geman and McClure's loss: squares for small errors, and a ceiling for large ones.
  [[gnu::flatten]] void weigh(Eigen::VectorXd& speeds) const {
    const auto error = speeds.array() - measured_;
    const double scale = speed_peak_ / (2 * outlier_);
    speeds = error / (speed_peak_ * speed_peak_ + (error * scale).square()).sqrt();
  }

  void fill_residuals(const PhysicalModel& model, Eigen::VectorXd& result) const {
    predict(model, result);
    weigh(result);
  }

  [[nodiscard]] Eigen::VectorXd residuals(const PhysicalModel& model) const {
    Eigen::VectorXd result;
    fill_residuals(model, result);
    return result;
  }

  const Grid& grid_;
  Eigen::Map<const Eigen::ArrayXd> measured_;
  double input_peak_;
  double speed_peak_ = 0;
  double outlier_ = 0;
};

// Adds the most useful term for as long as one earns its place by Schwarz's criterion.
Candidate grow(const OutputError& problem, Candidate best, const RunTasks& run_tasks) {
  std::vector<int> terms{kDelayTerm, kLagTerm, kOffsetTerm, kFrictionTerm, kSaturationTerm};
  // One way, a dead zone is the same as friction.
  if (problem.is_two_way()) terms.push_back(kDeadZoneTerm);
  for (std::size_t round = 0; round < terms.size(); ++round) {
    const double samples = std::max(problem.independent_samples(best.model), 200.0);
    Candidate next{.cost = best.cost * std::exp(-std::log(samples) / samples)};
    std::vector<Candidate> trials;
    for (const int term : terms) {
      if (std::ranges::count(best.terms, term) == 0)
        trials.push_back(problem.with_term(best, term));
    }
    // The last take longest, so they start first.
    run_tasks(trials.size(), [&](std::size_t i) {
      Candidate& trial = trials[trials.size() - 1 - i];
      trial = problem.refine(trial, next.cost);
    });
    for (const Candidate& tried : trials) {
      if (tried.cost < next.cost && problem.shows_its_saturation(tried.model)) next = tried;
    }
    if (next.terms.empty()) break;
    best = next;
  }
  return best;
}

}  // namespace

PhysicalFit fit_physical_model(const Grid& grid, const RunTasks& run_tasks) {
  OutputError problem(grid);
  Candidate best = problem.refine(problem.scan());
  problem.rescale_outliers(best.model);
  best = grow(problem, problem.refine(best), run_tasks);

  PhysicalFit fit{best.model};
  const Eigen::VectorXd errors = problem.standard_errors(best);
  for (Eigen::Index i = 0; i < errors.size(); ++i) {
    const int term = best.terms[i];
    const double size = term == kDelayTerm ? best.model.time_constant_s
                                           : std::abs(best.model.*kPhysicalParameters[term].member);
    if (errors(i) < size) fit.uncertainty[term] = errors(i);
  }
  if (fit.model.lag_s > fit.model.time_constant_s) {
    std::swap(fit.model.lag_s, fit.model.time_constant_s);
    std::swap(fit.uncertainty[kLagTerm], fit.uncertainty[kTimeTerm]);
  }
  return fit;
}

}  // namespace motord::control
