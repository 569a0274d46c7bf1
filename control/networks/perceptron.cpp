#include "control/networks/perceptron.h"

#include <algorithm>
#include <cmath>

#include "control/networks/quick_tanh.h"

namespace motord::control {
namespace {

struct Activated {
  double value;
  double slope;
};

Activated activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kStep:
      return {x >= 0 ? 1.0 : 0.0, 1};
    case Activation::kSaturation:
      return {std::clamp(x, -1.0, 1.0), std::abs(x) < 1 ? 1.0 : 0.0};
    case Activation::kSigmoid: {
      const double y = 1 / (1 + std::exp(-x));
      return {y, y * (1 - y)};
    }
    case Activation::kTanh: {
      const double y = quick_tanh(x);
      return {y, 1 - y * y};
    }
    case Activation::kGaussian: {
      const double y = std::exp(-x * x);
      return {y, -2 * x * y};
    }
    case Activation::kIdentity:
      break;
  }
  return {x, 1};
}

void excite(const Perceptron::Layer& layer, const Eigen::Ref<const Eigen::VectorXd>& input,
            Eigen::VectorXd& result) {
  result = layer.weights.leftCols(input.size()).lazyProduct(input) + layer.weights.rightCols<1>();
}

}  // namespace

Perceptron::Perceptron(const std::vector<int>& sizes, Activation hidden, Activation output,
                       std::mt19937_64& random) {
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    Eigen::MatrixXd weights(sizes[i], sizes[i - 1] + 1);
    for (double& weight : weights.reshaped())
      weight = symmetric_uniform(random) / std::sqrt(sizes[i - 1]);
    layers.push_back({weights, i + 1 == sizes.size() ? output : hidden});
  }
}

Eigen::VectorXd Perceptron::operator()(const Eigen::VectorXd& input) const {
  Eigen::VectorXd signal = input;
  Eigen::VectorXd next;
  for (const Layer& layer : layers) {
    excite(layer, signal, next);
    signal.swap(next);
    for (double& x : signal) x = activate(layer.activation, x).value;
  }
  return signal;
}

double Perceptron::train(const Eigen::Ref<const Eigen::VectorXd>& input,
                         const Eigen::Ref<const Eigen::VectorXd>& target,
                         const Training& training) {
  const auto input_of = [&](std::size_t layer) -> Eigen::Ref<const Eigen::VectorXd> {
    if (layer == 0) return input;
    return workspaces_[layer - 1].signal;
  };
  workspaces_.resize(layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i) {
    Workspace& work = workspaces_[i];
    excite(layers[i], input_of(i), work.signal);
    work.slope.resize(work.signal.size());
    for (Eigen::Index neuron = 0; neuron < work.signal.size(); ++neuron) {
      const Activated activated = activate(layers[i].activation, work.signal(neuron));
      work.signal(neuron) = activated.value;
      work.slope(neuron) = activated.slope;
    }
  }

  workspaces_.back().delta = target - workspaces_.back().signal;
  const double square_error = workspaces_.back().delta.squaredNorm();
  if (!std::isfinite(square_error)) return square_error;
  for (std::size_t i = layers.size(); i-- > 0;) {
    Workspace& work = workspaces_[i];
    Eigen::MatrixXd& weights = layers[i].weights;
    const auto signal = input_of(i);
    work.delta.array() *= work.slope.array();
    if (i > 0)
      workspaces_[i - 1].delta =
          weights.leftCols(signal.size()).transpose().lazyProduct(work.delta);
    if (work.change.size() == 0) work.change.setZero(weights.rows(), weights.cols());
    for (Eigen::Index column = 0; column < weights.cols(); ++column) {
      const double step = training.rate * (column < signal.size() ? signal(column) : 1);
      work.change.col(column) = training.momentum * work.change.col(column) + step * work.delta;
    }
    weights += work.change;
  }
  return square_error;
}

}  // namespace motord::control
