#include <gtest/gtest.h>

#include "tests/support/virtual_motor.h"

namespace motord {
namespace {

using testing::VirtualMotor;

TEST(Tick, StartsIdleAndAStopCutsTheDriveAtTheNextTick) {
  VirtualMotor motor;
  EXPECT_EQ(motor.run_for(0.1).state, State::kIdle);
  EXPECT_FALSE(motor.driven());
  motor.speed(40);
  EXPECT_EQ(motor.run_for(0.5).state, State::kRunning);
  motor.apply(command::Stop{});
  EXPECT_EQ(motor.step().state, State::kIdle);
  EXPECT_EQ(motor.simulated()->drive().bridge, hw::Bridge::kCoast);
}

TEST(Tick, ATimeoutLapsesOnItsTickUnlessRenewed) {
  VirtualMotor motor;
  motor.apply(command::Hold{.demand = {.level = 30}, .timeout_s = 0.25});
  motor.run_for(0.2);
  motor.apply(command::Renew{});
  EXPECT_EQ(motor.run_for(0.25).state, State::kRunning);
  EXPECT_EQ(motor.step().notices, kTimeoutLapsed);
  EXPECT_FALSE(motor.driven());
  motor.apply(command::Renew{});
  EXPECT_EQ(motor.step().state, State::kIdle);
}

TEST(Tick, RenewingAProfilesTimeoutDoesNotDisturbItsTime) {
  VirtualMotor motor;
  motor.apply(command::RunProfile{{{control::Shape::kRamp, {50}, 1}}, 0.3});
  motor.run_for(0.25);
  motor.apply(command::Renew{});
  EXPECT_DOUBLE_EQ(motor.run_for(0.251).sample.setpoint_rpm, 25);
  motor.run_for(0.049);
  EXPECT_EQ(motor.step().notices, kTimeoutLapsed);
}

TEST(Tick, ATimeoutCanBeChangedOrLiftedButADutyKeepsOne) {
  VirtualMotor motor;
  motor.apply(command::Hold{.demand = {.level = 30}, .timeout_s = 0.1});
  motor.apply(command::SetTimeout{});
  EXPECT_EQ(motor.run_for(1).state, State::kRunning);
  motor.apply(command::SetTimeout{0.25});
  EXPECT_EQ(motor.run_for(0.25).state, State::kRunning);
  EXPECT_EQ(motor.step().notices, kTimeoutLapsed);
  motor.apply(command::SetTimeout{5});
  EXPECT_EQ(motor.step().state, State::kIdle);

  motor.apply(command::Hold{.demand = {.level = 0.3, .open_loop = true}, .timeout_s = 0.25});
  motor.run_for(0.2);
  motor.apply(command::SetTimeout{});
  EXPECT_TRUE(motor.run_for(0.05).holds_duty);
  EXPECT_EQ(motor.step().notices, kTimeoutLapsed);
}

TEST(Tick, AnAutotuneEndsWhenItsTimeoutLapses) {
  VirtualMotor motor;
  motor.apply(command::StartAutotune{.timeout_s = 0.25});
  motor.run_for(0.2);
  motor.apply(command::Renew{});
  EXPECT_EQ(motor.run_for(0.25).state, State::kTuning);
  const Report report = motor.step();
  EXPECT_EQ(report.state, State::kIdle);
  EXPECT_EQ(report.notices, kTimeoutLapsed);
  EXPECT_EQ(report.autotune.outcome, AutotuneOutcome::kTimedOut);
  EXPECT_FALSE(motor.driven());
  motor.apply(command::StartAutotune{});
  EXPECT_EQ(motor.run_for(0.5).state, State::kTuning);
}

TEST(Tick, ARunLastsUntilTheShaftIsAtRestAndThenSpeedIsZero) {
  VirtualMotor motor;
  motor.speed(60);
  EXPECT_EQ(motor.step().sample.t_s, 0);
  motor.run_for(1);
  motor.apply(command::Stop{});
  const Report end = motor.run_for(5, [&](const Report& report) {
    if (std::abs(motor.true_rpm()) > 0.1) {
      ASSERT_EQ(report.run, 1);
    }
  });
  EXPECT_EQ(end.run, 0);
  EXPECT_EQ(end.sample.speed_rpm, 0);
  EXPECT_EQ(end.sample.measured_rpm, 0);
  motor.duty(0.2);
  EXPECT_EQ(motor.step().run, 2);
}

TEST(Tick, InvertingEncoderAndBridgeTogetherMirrorsTheShaft) {
  VirtualMotor motor(Json{{"encoder.invert", true}, {"bridge.invert", true}});
  motor.speed(30);
  EXPECT_NEAR(motor.run_for(1).sample.speed_rpm, 30, 0.2);
  EXPECT_NEAR(motor.true_rpm(), -30, 0.2);
}

TEST(Tick, LostAndReorderedEdgesAndMissedTicksCostNoPositionAndLittleSpeed) {
  for (const char* controller : {"pid", "rtnn"}) {
    VirtualMotor motor(Json{{"control.controller", controller},
                            {"sim",
                             {{"lost_edge_fraction", 0.02},
                              {"reordered_edge_fraction", 0.05},
                              {"loop_jitter_us", 250}}}});
    motor.speed(60);
    const double from_rev = motor.run_for(1).sample.position_rev;
    EXPECT_LT(motor.worst_error_rpm(60, 5), 0.3) << controller;
    const Report report = motor.step();
    EXPECT_NEAR(report.sample.position_rev - from_rev, 5.001, 0.003);
    EXPECT_NEAR(static_cast<double>(report.edges.lost), 0.02 * 8400 * 5.9, 150);
    EXPECT_GT(report.edges.reordered, 1000);
    EXPECT_GT(report.missed_ticks, 50);
  }
}

}  // namespace
}  // namespace motord
