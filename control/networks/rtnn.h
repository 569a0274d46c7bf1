#pragma once

#include <Eigen/Core>
#include <cmath>

#include "control/networks/quick_tanh.h"

namespace motord::control {

template <int Size>
using Vector = Eigen::Matrix<double, Size, 1>;

// matrix × vector, a column at a time. At these sizes Eigen's own products are half loop overhead.
template <int Rows, int Columns>
Vector<Rows> product(const Eigen::Matrix<double, Rows, Columns>& matrix,
                     const Vector<Columns>& vector) {
  Vector<Rows> sum = matrix.col(0) * vector(0);
  for (int column = 1; column < Columns; ++column) sum += matrix.col(column) * vector(column);
  return sum;
}

// Baruch's Recurrent Trainable Neural Network:
//
//   x ← J x + B v      z = tanh(x)      y = tanh(C z)
//
// J is diagonal and inside the unit circle, which keeps the network stable whatever B and C are.
template <int Inputs, int States, int Outputs = 1>
class Rtnn {
 public:
  static constexpr int kWeightCount = States * (1 + Inputs + Outputs);
  static constexpr double kLargestJ = 0.9999;
  using Input = Vector<Inputs>;
  using State = Vector<States>;
  using Output = Vector<Outputs>;
  using Flat = Vector<kWeightCount>;

  struct Weights {
    State j = State::Zero();
    Eigen::Matrix<double, States, Inputs> b = Eigen::Matrix<double, States, Inputs>::Zero();
    Eigen::Matrix<double, Outputs, States> c = Eigen::Matrix<double, Outputs, States>::Zero();

    [[nodiscard]] Flat flat() const {
      Flat all;
      all << j, b.reshaped(), c.reshaped();
      return all;
    }
    void add(const Flat& change) {
      j = (j + change.template head<States>()).cwiseMax(-kLargestJ).cwiseMin(kLargestJ);
      b.reshaped() += change.template segment<States * Inputs>(States);
      c.reshaped() += change.template tail<States * Outputs>();
    }
    [[nodiscard]] double norm() const {
      return std::sqrt(j.squaredNorm() + b.squaredNorm() + c.squaredNorm());
    }
  };

  Weights weights;

  const Output& step(const Input& input) {
    input_ = input;
    previous_x_ = x_;
    x_ = weights.j.cwiseProduct(x_) + product(weights.b, input);
    z_ = activation(x_);
    y_ = activation(Output(weights.c.lazyProduct(z_)));
    return y_;
  }

  // Puts the states where a constant input would leave them.
  void settle(const Input& input) {
    x_ = weights.b.lazyProduct(input).cwiseQuotient(State::Ones() - weights.j);
    step(input);
  }

  void shift_state(int neuron, double change) { x_(neuron) += change; }

  // The adjoint network: the gradient of errorᵀy by every weight, through the latest step.
  [[nodiscard]] Weights backpropagate(const Output& error) const {
    const Output at_output = slope(y_).cwiseProduct(error);
    const State at_states = slope(z_).cwiseProduct(weights.c.transpose() * at_output);
    return {at_states.cwiseProduct(previous_x_), at_states * input_.transpose(),
            at_output * z_.transpose()};
  }

  // The gradient of one output by its row of C.
  [[nodiscard]] State output_gradient(int output = 0) const { return slope(y_)(output) * z_; }

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const State& previous_x() const { return previous_x_; }
  [[nodiscard]] const State& x() const { return x_; }
  [[nodiscard]] const State& z() const { return z_; }
  [[nodiscard]] const Output& y() const { return y_; }

 private:
  template <int Size>
  static Vector<Size> activation(const Vector<Size>& x) {
    return x.unaryExpr([](double value) { return quick_tanh(value); });
  }
  template <int Size>
  static Vector<Size> slope(const Vector<Size>& activated) {
    return 1 - activated.array().square();
  }

  Input input_ = Input::Zero();
  State previous_x_ = State::Zero();
  State x_ = State::Zero();
  State z_ = State::Zero();
  Output y_ = Output::Zero();
};

}  // namespace motord::control
