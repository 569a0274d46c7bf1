#include "control/controllers/neural/rtnn_bp_controller.h"

#include <algorithm>

#include "control/controllers/neural/learned_weights.h"

namespace motord::control {
namespace {

// A network's output of 1 stands for this much speed or duty, so full scale is within its reach.
constexpr double kOutputRange = 2;
// Left to itself, J creeps towards 1, and the lag that this adds makes the loop ring.
constexpr double kLargestJ = 0.6;

using AllWeights = Vector<2 * Rtnn<2, 3>::kWeightCount + Rtnn<3, 3>::kWeightCount>;
static_assert(sizeof(LearnedWeights::rtnn_bp) == sizeof(double) * AllWeights::SizeAtCompileTime);

}  // namespace

RtnnBpController::RtnnBpController(const BenchScale& scale) : period_s_(scale.period_s) {
  draw_weights();
}

void RtnnBpController::forget(const MotorModel& /*model*/) { draw_weights(); }

// The same weights every time, so that a demonstration repeats. The constant input starts with no
// weight, so that zero in is zero out.
void RtnnBpController::draw_weights() {
  identifier_ = {};
  feedback_ = {};
  feedforward_ = {};
  identifier_.network.weights.j << 0.5, 0.3, 0.1;
  identifier_.network.weights.b.col(0) << 0.2, 0.3, 0.1;
  identifier_.network.weights.c << 0.3, 0.2, 0.4;
  feedback_.network.weights.j << 0.1, 0.2, 0.3;
  feedback_.network.weights.b.diagonal() << 0.2, 0.1, 0.3;
  feedback_.network.weights.c << -0.003, -0.005, -0.004;
  feedforward_.network.weights.j << 0.3, 0.2, 0.1;
  feedforward_.network.weights.b.col(0) << 0.3, 0.5, 0.4;
  feedforward_.network.weights.c << 0.3, 0.4, 0.2;
}

ControlOutput RtnnBpController::act(const ControlInput& input) {
  return {feedforward_.network.step({input.reference.speed_pu, 1})(0) * kOutputRange,
          feedback_.network.step(identifier_.network.x())(0) * kOutputRange};
}

ControlOutput RtnnBpController::start(const ControlInput& input) {
  identifier_.network.settle({input.previous_duty, 1});
  feedback_.network.settle(identifier_.network.x());
  feedforward_.network.settle({input.reference.speed_pu, 1});
  const ControlOutput output = act(input);
  integral_ = input.previous_duty - output.duty();
  return {output.feedforward, output.feedback + integral_};
}

ControlOutput RtnnBpController::step(const ControlInput& input) {
  const double measured_pu = input.encoder.speed_pu;
  const double identified = identifier_.network.step({input.previous_duty, 1})(0);
  const double error_pu = input.reference.speed_pu - measured_pu;
  // More duty in the direction of the error cannot be had, so there is nothing to learn from it.
  const bool saturated =
      input.range.at_limit(input.previous_duty) && error_pu * input.previous_duty > 0;

  learning_ = input.learn;
  if (learning_) {
    identifier_.trainer.train(
        identifier_.network, Vector<1>(measured_pu / kOutputRange - identified),
        {rates_.identifier_rate_per_s * period_s_, rates_.momentum, kLargestJ});
  }
  if (learning_ && !saturated) {
    const Vector<1> error(error_pu / kOutputRange);
    const double rate = rates_.control_rate_per_s * period_s_;
    feedback_.trainer.train(feedback_.network, error, {rate, rates_.momentum, kLargestJ});
    feedforward_.trainer.train(feedforward_.network, error, {rate, rates_.momentum, kLargestJ});
  }
  if (!saturated) integral_ += rates_.ki_per_s * error_pu * input.dt_s;

  const ControlOutput output = act(input);
  return {output.feedforward, output.feedback + integral_};
}

void RtnnBpController::export_weights(LearnedWeights& weights) const {
  Eigen::Map<AllWeights>(weights.rtnn_bp.data()) << identifier_.network.weights.flat(),
      feedback_.network.weights.flat(), feedforward_.network.weights.flat();
}

void RtnnBpController::import_weights(const LearnedWeights& weights) {
  const double* next = weights.rtnn_bp.data();
  const auto load = [&]<class Network>(Network& network) {
    network.weights = {};
    network.weights.add(Eigen::Map<const typename Network::Flat>(next));
    next += Network::kWeightCount;
  };
  load(identifier_.network);
  load(feedback_.network);
  load(feedforward_.network);
}

void RtnnBpController::show(NetworkView& view) const {
  view.identified_pu = identifier_.network.y()(0) * kOutputRange;
  std::ranges::copy(identifier_.network.x(), view.states.begin());
  view.identifier_norm = identifier_.network.weights.norm();
  view.feedforward_norm = feedforward_.network.weights.norm();
  view.feedback_norm = feedback_.network.weights.norm();
  view.learning = learning_;
}

}  // namespace motord::control
