#pragma once

#include <Eigen/Core>
#include <optional>

#include "control/encoder/edge_spacing.h"

namespace motord::control {

// A Kalman filter that corrects a predicted acceleration with the encoder's fixes. Its state is
// position (from the newest edge), speed, and the acceleration that the prediction missed.
class ShaftFilter {
 public:
  // How far a fix was from the prediction.
  struct Surprise {
    Eigen::Vector3d observes;  // The fix as a function of the state.
    double error = 0;
    double noise = 0;  // The fix's own variance.
    bool timed = false;
  };
  struct Correction {
    Eigen::Vector3d gain;
    double variance = 0;  // Of the error, as the filter expected it.
  };

  ShaftFilter() { reset(0); }
  void reset(double speed_pu);
  // The acceleration that the stall torque gives, which bounds what a load can do.
  void set_gain(double gain_per_s) { gain_per_s_ = gain_per_s; }
  void predict(double accel_pu_s, double dt_s);
  // Empty if the fix says nothing new.
  std::optional<Surprise> compare(const PositionFix& fix);
  // `model_variance` is how much of the error the predicting model's own doubt could explain.
  Correction correct(const Surprise& surprise, double model_variance);
  void shift(const Eigen::Vector3d& change) { state_ += change; }

  [[nodiscard]] double speed_pu() const { return state_(1); }
  [[nodiscard]] double missed_accel_pu_s() const { return state_(2); }
  [[nodiscard]] double position() const { return state_(0); }

 private:
  // A symmetric matrix over position (x), speed (v) and acceleration (a).
  struct Covariance {
    double xx = 0, xv = 0, xa = 0, vv = 0, va = 0, aa = 0;

    [[nodiscard]] Eigen::Vector3d times(const Eigen::Vector3d& u) const;
    // Adds scale × u uᵀ.
    void add(const Eigen::Vector3d& u, double scale);
  };

  void allow_for_load_step(const Surprise& surprise, double excess_variance);

  Eigen::Vector3d state_;
  Covariance covariance_;
  double predicted_accel_pu_s_ = 0;
  double gain_per_s_ = 10;
  double untimed_s_ = 0;     // Since the latest edge.
  double restlessness_ = 0;  // Variance that the missed acceleration gains in a second.
  double previous_score_ = 0;
};

}  // namespace motord::control
