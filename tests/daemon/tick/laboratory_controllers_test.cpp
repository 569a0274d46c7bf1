#include <gtest/gtest.h>

#include "control/analysis/tracking_score.h"
#include "control/controllers/linear/state_feedback.h"
#include "tests/support/motors.h"
#include "tests/support/virtual_motor.h"

namespace motord {
namespace {

using testing::VirtualMotor;

TEST(StateFeedback, PutsThePolesWhereAsked) {
  const auto gains = control::design_state_feedback(
      {.pole_real_rad_s = -30, .pole_imag_rad_s = 20, .third_pole_rad_s = -400}, {}, 1e-3);
  Eigen::Matrix3d closed = Eigen::Matrix3d::Identity();
  closed.topLeftCorner<2, 2>() = gains.motor.a;
  closed(2, 0) = 1e-3;
  closed.topRows<2>() -= gains.motor.b * gains.state;
  for (const std::complex<double> pole : {std::complex(-30.0, 20.0), {-30, -20}, {-400, 0}}) {
    const Eigen::Matrix3cd shifted =
        closed.cast<std::complex<double>>() - std::exp(pole * 1e-3) * Eigen::Matrix3cd::Identity();
    EXPECT_NEAR(std::abs(shifted.determinant()), 0, 1e-12);
  }
}

TEST(StateFeedback, GivesTheSettlingTimeAndOvershootAskedFor) {
  VirtualMotor motor(Json{
      {"control.controller", "state-feedback"},
      {"state_feedback", {{"settling_s", 0.3}, {"overshoot_percent", 15}, {"feedforward", false}}},
      {"reference", {{"max_accel_rpm_s", 1e8}, {"bandwidth_rad_s", 5000}}}});
  motor.autotune();
  motor.speed(20);
  motor.run_for(2);
  motor.speed(35);
  control::TrackingScore score;
  motor.run_for(1, [&](const Report& report) {
    score.add({report.sample.t_s, 35, report.sample.reference_rpm, motor.true_rpm(), 0});
  });
  EXPECT_NEAR(score.figures().overshoot_percent.value(), 15, 1.5);
  EXPECT_NEAR(score.figures().settling_s.value(), 0.3, 0.03);
}

TEST(LaboratoryControllers, SettleUnderLoadAndAreEnteredWithoutAJolt) {
  for (const char* controller : {"state-feedback", "neuro"}) {
    for (const double rpm : {5, 40, -60}) {
      VirtualMotor motor(Json{{"sim.drag_nm", 1}, {"control.controller", controller}});
      motor.speed(rpm);
      motor.run_for(2);
      for (const char* next : {"pid", controller}) {
        EXPECT_LT(motor.worst_error_rpm(rpm, 1), 0.2) << controller << ' ' << rpm;
        motor.use(next);
      }
      EXPECT_LT(motor.worst_error_rpm(rpm, 1), 0.2) << controller << ' ' << rpm;
    }
  }
}

void expect_arrival(VirtualMotor& motor, double rotor_turns) {
  const double max_rpm = motor.settings.no_load_rpm / 2;
  motor.apply(command::MoveTo{rotor_turns / motor.settings.gear_ratio, max_rpm});
  const double target = std::round(rotor_turns * motor.settings.counts_per_rev);
  const Report arrived = motor.run_for(10);
  ASSERT_TRUE(arrived.on_target) << rotor_turns;
  EXPECT_NEAR(static_cast<double>(arrived.count), target, 2) << rotor_turns;
  const Report later = motor.run_for(3);
  EXPECT_EQ(later.edges.on_a + later.edges.on_b, arrived.edges.on_a + arrived.edges.on_b)
      << rotor_turns;
}

TEST(Position, EveryControllerEndsWithinTwoCountsAndStaysThere) {
  for (const std::string& controller : control::controller_names()) {
    for (const double load_nm : {0.0, 1.5}) {
      SCOPED_TRACE(controller + " under " + std::to_string(load_nm));
      VirtualMotor motor(Json{{"control.controller", controller}, {"sim.load_nm", load_nm}});
      for (const double turns : {200.0, 199.9, -30.0}) expect_arrival(motor, turns);
    }
  }
}

TEST(Position, SoDoesEveryTunedMotor) {
  for (const testing::MotorSheet& sheet : testing::datasheet_motors()) {
    for (const char* controller : {"pid", "rtnn"}) {
      SCOPED_TRACE(sheet.name + " under " + controller);
      VirtualMotor motor(sheet.settings({{"control.controller", controller}}));
      motor.autotune();
      for (const double turns : {50.0, 50.5, -20.0}) expect_arrival(motor, turns);
    }
  }
}

TEST(Position, APushAgainstAJamIsForgottenOnceTheMotorHasStopped) {
  VirtualMotor motor(Json{{"sim.jammed", true}});
  motor.apply(command::MoveTo{8.0 / 8400, 30});
  EXPECT_EQ(motor.run_until_fault(5), Fault::kNoMotion);
  motor.set("sim.jammed", false);
  motor.apply(command::ClearFault{});
  motor.apply(command::MoveTo{0, 30});
  motor.run_for(1, [](const Report& report) { ASSERT_LT(std::abs(report.sample.duty), 0.01); });
}

TEST(Position, AHoldFaultsIfItsShaftSpinsOnOneLine) {
  VirtualMotor motor(Json{{"sim.load_nm", 1}});
  expect_arrival(motor, 20);
  motor.set("sim.encoder_fault", "a-dead");
  motor.set("sim.load_nm", 0);
  EXPECT_EQ(motor.run_until_fault(1), Fault::kEncoderLineDead);
}

TEST(Position, TheMoveIsATrapezoidWithoutOvershoot) {
  VirtualMotor motor;
  motor.apply(command::MoveTo{1, 30});
  EXPECT_NEAR(motor.run_for(1).sample.speed_rpm, 30, 0.3);
  motor.run_for(3, [](const Report& report) { ASSERT_LT(report.count, 8400 + 10); });
}

}  // namespace
}  // namespace motord
