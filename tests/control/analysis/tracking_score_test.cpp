#include "control/analysis/tracking_score.h"

#include <gtest/gtest.h>

#include <cmath>

namespace motord::control {
namespace {

TEST(TrackingScore, GivesTheTextbookFiguresOfASecondOrderStep) {
  const double damping = 0.5;
  const double ringing = 10 * std::sqrt(1 - damping * damping);
  TrackingScore score;
  for (int tick = 0; tick <= 30'000; ++tick) {
    const double t = tick * 1e-4;
    const double speed =
        1 - std::exp(-5 * t) * (std::cos(ringing * t) + 5 / ringing * std::sin(ringing * t));
    score.add({t, 1, tick == 0 ? 0.0 : 1.0, speed, t});
  }
  const TrackingFigures figures = score.figures();
  EXPECT_NEAR(figures.overshoot_percent.value(), 16.3, 0.05);
  EXPECT_NEAR(figures.settling_s.value(), 0.808, 0.002);
  EXPECT_NEAR(figures.rms_error, std::sqrt(0.1 / 3), 1e-3);
  EXPECT_NEAR(figures.effort_per_s, 1, 1e-9);
}

TEST(TrackingScore, ARampIntoAHoldIsNoStep) {
  TrackingScore score;
  for (int tick = 0; tick < 2000; ++tick) {
    const double setpoint = std::min(tick, 1000) * 0.01;
    score.add({tick * 1e-3, setpoint, setpoint, setpoint + 0.1, 0});
  }
  EXPECT_FALSE(score.figures().overshoot_percent);
  EXPECT_NEAR(score.figures().integral_error, 0.2, 1e-3);
}

TEST(TrackingScore, OpenLoopHasNoStepAndNoError) {
  TrackingScore score;
  for (int tick = 0; tick < 1000; ++tick) score.add({tick * 1e-3, 0, 5, 5.0 + tick, 0.3, false});
  EXPECT_FALSE(score.figures().overshoot_percent);
  EXPECT_FALSE(score.figures().settling_s);
  EXPECT_EQ(score.figures().peak_error, 0);
}

TEST(TrackingScore, OpenLoopEndsTheStepBeforeIt) {
  TrackingScore score;
  for (int tick = 0; tick < 1000; ++tick) {
    const bool closed_loop = tick < 500;
    const double speed = tick == 0 ? 10 : closed_loop ? -1 : -50;
    score.add({tick * 1e-3, 0, speed, speed, 0, closed_loop});
  }
  EXPECT_NEAR(score.figures().overshoot_percent.value(), 10, 1e-9);
}

}  // namespace
}  // namespace motord::control
