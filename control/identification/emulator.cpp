#include "control/identification/emulator.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

namespace motord::control {
namespace {

// A stride is a share of the time constant, so the speed changes by about that much.
constexpr double kChangeScale = 0.3;

double evaluate(const StaticNetwork& network, const Eigen::VectorXd& input) {
  if (const auto* perceptron = std::get_if<Perceptron>(&network)) return (*perceptron)(input)(0);
  return std::get<Rbf>(network)(input);
}

// The past that the network sees, in its own scale.
class Taps {
 public:
  Taps(std::size_t stride, double input, double speed)
      : stride_(stride), sums_(3 * stride + 1), speeds_(2 * stride + 1, speed) {
    for (std::size_t i = 0; i < 3 * stride + 1; ++i) add_input(input);
  }
  void add_input(double input) { sums_[++inputs_ % sums_.size()] = sum_ += input; }
  void add_speed(double speed) { speeds_[++outputs_ % speeds_.size()] = speed; }

  // For the speed that is to be added next. The first is the speed that it changes from.
  [[nodiscard]] Eigen::VectorXd pattern() const {
    const auto speed = [&](std::size_t strides) {
      return speeds_[(outputs_ + speeds_.size() + 1 - strides * stride_) % speeds_.size()];
    };
    const auto sum = [&](std::size_t strides) {
      return sums_[(inputs_ - strides * stride_) % sums_.size()];
    };
    const auto mean = [&](std::size_t strides) {
      return (sum(strides) - sum(strides + 1)) / static_cast<double>(stride_);
    };
    return Eigen::Vector<double, Emulator::kInputs>(speed(1), speed(2), mean(0), mean(1), mean(2));
  }

 private:
  std::size_t stride_;
  std::vector<double> sums_;
  std::vector<double> speeds_;
  double sum_ = 0;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
};

std::size_t steps_in(double stride_s, double step_s) {
  return static_cast<std::size_t>(std::max(std::lround(stride_s / step_s), 1L));
}

// Trains networks in turn, and keeps the one to which `judge` gives the least error.
StaticNetwork train_network(NetworkKind kind, const Eigen::MatrixXd& patterns,
                            const Eigen::VectorXd& targets, const TrainingOptions& options,
                            const std::function<double(const StaticNetwork&)>& judge,
                            LearningCurve& curve) {
  std::optional<StaticNetwork> best;
  double least_error = HUGE_VAL;
  const auto consider = [&](const StaticNetwork& network, double progress) {
    curve.push_back(judge(network));
    if (!best || curve.back() < least_error) best = network;
    least_error = std::min(least_error, curve.back());
    if (options.on_progress) options.on_progress(progress);
  };
  if (kind == NetworkKind::kRbf) {
    const double narrowest = patterns.rows() == 1 ? 3.0 / options.centres : 1;
    for (int trial = 0; trial < 12; ++trial) {
      const RbfConfig config{options.centres, std::ldexp(narrowest, trial / 3),
                             std::pow(10, -4 - 2 * (trial % 3))};
      consider(fit_rbf(patterns, targets, config), (trial + 1) / 12.0);
    }
    return *best;
  }

  std::mt19937_64 random(options.seed);
  std::vector<int> sizes{static_cast<int>(patterns.rows())};
  sizes.insert(sizes.end(), options.hidden.begin(), options.hidden.end());
  sizes.push_back(1);
  Perceptron perceptron(sizes, options.activation, Activation::kIdentity, random);
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    const double progress = (epoch + 1.0) / options.epochs;
    const Perceptron::Training training{.rate = 0.04 * std::pow(0.03, progress)};
    for (Eigen::Index draw = 0; draw < std::max<Eigen::Index>(patterns.cols(), 3000); ++draw) {
      const auto i =
          static_cast<Eigen::Index>(random() % static_cast<std::uint64_t>(patterns.cols()));
      perceptron.train(patterns.col(i), targets.segment(i, 1), training);
    }
    consider(Perceptron(perceptron.layers), progress);
  }
  return *best;
}

}  // namespace

Stepper Emulator::start(double step_s, double speed) const {
  const std::size_t stride = steps_in(stride_s, step_s);
  const auto change_at = [&](double input) {
    return evaluate(network, Taps(1, input, speed / speed_scale).pattern());
  };
  // The input at which the speed would stay as it is.
  double input = 0;
  for (int halving = 1; halving < 20; ++halving) {
    const double stride_size = std::ldexp(1, -halving);
    input += std::abs(change_at(input + stride_size)) < std::abs(change_at(input - stride_size))
                 ? stride_size
                 : -stride_size;
  }
  return [model = *this, taps = Taps(stride, input, speed / speed_scale),
          delay = DelayLine(delay_s, step_s, input)](double next) mutable {
    taps.add_input(delay.step(next / model.input_scale));
    const Eigen::VectorXd pattern = taps.pattern();
    // Outside what it has seen a network may say anything, and must not run away.
    const double result =
        std::clamp(pattern(0) + kChangeScale * evaluate(model.network, pattern), -3.0, 3.0);
    taps.add_speed(result);
    return result * model.speed_scale;
  };
}

Emulator train_emulator(NetworkKind kind, const Grid& grid, const PhysicalModel& rough,
                        const TrainingOptions& options, LearningCurve& curve) {
  const std::size_t stride = steps_in(rough.time_constant_s / 3, grid.period_s);
  Emulator model{.stride_s = static_cast<double>(stride) * grid.period_s,
                 .delay_s = rough.delay_s,
                 .input_scale = peak_of(grid.input),
                 .speed_scale = peak_of(grid.speed)};
  const double first_input = rough.input_for(grid.speed[0]) / model.input_scale;
  Taps taps(stride, first_input, grid.speed[0] / model.speed_scale);
  DelayLine delay(model.delay_s, grid.period_s, first_input);
  Eigen::MatrixXd patterns(Emulator::kInputs, std::ssize(grid.speed) - 1);
  Eigen::VectorXd targets(patterns.cols());
  for (Eigen::Index k = 0; k < patterns.cols(); ++k) {
    taps.add_input(delay.step(grid.input[k] / model.input_scale));
    patterns.col(k) = taps.pattern();
    targets(k) = (grid.speed[k + 1] / model.speed_scale - patterns(0, k)) / kChangeScale;
    taps.add_speed(grid.speed[k + 1] / model.speed_scale);
  }
  const auto free_run_error = [&](const StaticNetwork& network) {
    model.network = network;
    return rms_difference(grid.speed, free_run(model.start(grid.period_s, grid.speed[0]), grid));
  };
  model.network = train_network(kind, patterns, targets, options, free_run_error, curve);
  return model;
}

std::function<double(double)> learn_curve(NetworkKind kind, std::span<const double> x,
                                          std::span<const double> y, const TrainingOptions& options,
                                          LearningCurve& curve) {
  const auto [low, high] = std::ranges::minmax(x);
  if (low == high)
    throw std::invalid_argument("the input never changes in the part that is fitted");
  // A perceptron's first weights are small, so it is given a wide input to bend over.
  const double middle = (low + high) / 2;
  const double x_scale = (high - low) / (kind == NetworkKind::kRbf ? 2 : 8);
  const double y_scale = std::max(peak_of(y), 1e-300);
  const auto function_of = [=](const StaticNetwork& network) {
    return [=](double at) {
      return y_scale * evaluate(network, Eigen::VectorXd::Constant(1, (at - middle) / x_scale));
    };
  };
  const auto error_of = [&](const StaticNetwork& network) {
    std::vector<double> learned(x.size());
    std::ranges::transform(x, learned.begin(), function_of(network));
    return rms_difference(y, learned);
  };
  const Eigen::MatrixXd patterns =
      (Eigen::Map<const Eigen::RowVectorXd>(x.data(), std::ssize(x)).array() - middle) / x_scale;
  return function_of(train_network(
      kind, patterns, Eigen::Map<const Eigen::VectorXd>(y.data(), std::ssize(y)) / y_scale, options,
      error_of, curve));
}

}  // namespace motord::control
