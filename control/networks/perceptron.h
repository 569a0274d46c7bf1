#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <random>
#include <vector>

namespace motord::control {

enum class Activation : std::uint8_t { kIdentity, kStep, kSaturation, kSigmoid, kTanh, kGaussian };

// A multilayer perceptron, trained pattern by pattern by backpropagation with momentum.
class Perceptron {
 public:
  struct Layer {
    Eigen::MatrixXd weights;  // A row for each neuron; the last column is its bias.
    Activation activation = Activation::kTanh;
  };
  struct Training {
    double rate = 0.05;
    double momentum = 0.5;
  };

  Perceptron() = default;
  explicit Perceptron(std::vector<Layer> given) : layers(std::move(given)) {}
  // `sizes` runs from the inputs to the outputs.
  Perceptron(const std::vector<int>& sizes, Activation hidden, Activation output,
             std::mt19937_64& random);

  [[nodiscard]] Eigen::VectorXd operator()(const Eigen::VectorXd& input) const;
  // Returns the squared error from before the step. A step neuron learns by the perceptron rule.
  double train(const Eigen::Ref<const Eigen::VectorXd>& input,
               const Eigen::Ref<const Eigen::VectorXd>& target, const Training& training);

  std::vector<Layer> layers;

 private:
  // What training keeps for a layer, so that a step allocates nothing.
  struct Workspace {
    Eigen::VectorXd signal;
    Eigen::VectorXd slope;
    Eigen::VectorXd delta;
    Eigen::MatrixXd change;
  };
  std::vector<Workspace> workspaces_;
};

// From −1 to 1. The standard's distributions differ between libraries, and a seed must not.
inline double symmetric_uniform(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11U) * 0x1p-52 - 1;
}

}  // namespace motord::control
