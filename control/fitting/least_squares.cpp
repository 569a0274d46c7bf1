#include "control/fitting/least_squares.h"

#include <Eigen/Cholesky>
#include <unsupported/Eigen/NonLinearOptimization>
#include <utility>
#include <vector>

namespace motord::control {
namespace {

// As Eigen's solver wants it. Its steps depend only on the lengths of and angles between the
// residuals and the Jacobian's columns. So it is given these in a basis of one row more than there
// are parameters, with the residuals along the first, and has no tall matrix to factorise.
class DifferencedProblem {
 public:
  DifferencedProblem(const Residuals& residuals, Eigen::Index count, Eigen::Index parameters)
      : residuals_(residuals), here_(count), changes_(parameters, Eigen::VectorXd(count)) {}

  [[nodiscard]] int values() const { return static_cast<int>(changes_.size()) + 1; }
  int operator()(const Eigen::VectorXd& parameters, Eigen::VectorXd& result) {
    move_to(parameters);
    result = here_.norm() * Eigen::VectorXd::Unit(values(), 0);
    return 0;
  }
  // Eigen's own step is relative, and would vanish for a parameter that is near zero.
  int df(const Eigen::VectorXd& parameters, Eigen::MatrixXd& jacobian) {
    constexpr double kStep = 1e-5;
    const Eigen::Index size = parameters.size();
    move_to(parameters);
    const double length = std::max(here_.norm(), 1e-300);
    Eigen::RowVectorXd along(size);
    Eigen::MatrixXd across(size, size);
    for (Eigen::Index i = 0; i < size; ++i) {
      residuals_(parameters + kStep * Eigen::VectorXd::Unit(size, i), changes_[i]);
      changes_[i] -= here_;
      along(i) = changes_[i].dot(here_) / length;
      for (Eigen::Index j = 0; j <= i; ++j)
        across(i, j) = across(j, i) = changes_[i].dot(changes_[j]) - along(i) * along(j);
    }
    const Eigen::LDLT<Eigen::MatrixXd> factors(across);
    const Eigen::MatrixXd lower =
        factors.transpositionsP().transpose() * Eigen::MatrixXd(factors.matrixL());
    jacobian << along, factors.vectorD().cwiseMax(0.0).cwiseSqrt().asDiagonal() * lower.transpose();
    jacobian /= kStep;
    return 0;
  }

 private:
  void move_to(const Eigen::VectorXd& parameters) {
    if (at_.size() == 0 || at_ != parameters) residuals_(at_ = parameters, here_);
  }

  const Residuals& residuals_;
  Eigen::VectorXd at_;
  Eigen::VectorXd here_;
  std::vector<Eigen::VectorXd> changes_;
};

}  // namespace

LeastSquaresFit least_squares(const Residuals& residuals, Eigen::Index residual_count,
                              Eigen::VectorXd start, const IsFutile& is_futile) {
  DifferencedProblem problem(residuals, residual_count, start.size());
  Eigen::LevenbergMarquardt<DifferencedProblem> solver(problem);
  solver.parameters.ftol = 1e-4;
  solver.parameters.maxfev = 50;
  // Trust the start about as far as one unit of each parameter.
  solver.useExternalScaling = true;
  solver.diag = Eigen::VectorXd::Ones(start.size());
  solver.parameters.factor = 0.5 / std::max(start.norm(), 0.5);
  solver.minimizeInit(start);
  LeastSquaresFit fit{std::move(start), solver.fnorm * solver.fnorm};
  for (;;) {
    const bool is_running =
        solver.minimizeOneStep(fit.parameters) == Eigen::LevenbergMarquardtSpace::Running;
    const double before = std::exchange(fit.sum_of_squares, solver.fnorm * solver.fnorm);
    if (!is_running || (is_futile && is_futile(fit, before - fit.sum_of_squares))) return fit;
  }
}

}  // namespace motord::control
