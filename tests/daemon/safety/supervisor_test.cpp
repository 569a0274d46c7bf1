#include <gtest/gtest.h>

#include "tests/support/motors.h"
#include "tests/support/virtual_motor.h"

namespace motord {
namespace {

using testing::MotorSheet;
using testing::VirtualMotor;

template <class Test>
void on_every_motor_untuned(const Json& values, Test test) {
  for (const MotorSheet& sheet : testing::datasheet_motors()) {
    for (const char* controller : {"pid", "rtnn"}) {
      SCOPED_TRACE(sheet.name + " under " + controller);
      Json all = values;
      all["control.controller"] = controller;
      VirtualMotor motor(sheet.settings(all));
      test(motor, sheet);
    }
  }
}

struct Breakage {
  const char* key;
  Json value;
  Fault fault;
};

const std::vector<Breakage>& breakages() {
  static const std::vector<Breakage> all{{"sim.encoder_fault", "absent", Fault::kNoMotion},
                                         {"sim.encoder_fault", "reversed", Fault::kEncoderReversed},
                                         {"sim.encoder_fault", "a-dead", Fault::kEncoderLineDead},
                                         {"sim.encoder_fault", "b-dead", Fault::kEncoderLineDead},
                                         {"sim.jammed", true, Fault::kNoMotion}};
  return all;
}

void expect_cut_in_time(VirtualMotor& motor, const Breakage& breakage) {
  const Fault fault = motor.run_until_fault(0.6);
  EXPECT_EQ(describe(fault).code, describe(breakage.fault).code) << breakage.value;
  EXPECT_FALSE(motor.driven());
}

TEST(Supervisor, CutsABrokenBenchWithinSixTenthsOfASecond) {
  for (const Breakage& breakage : breakages()) {
    for (const double share : {0.13, -0.5, 0.9}) {
      for (const double healthy_s : {0.0, 1.0}) {
        SCOPED_TRACE(std::to_string(share) + " after " + std::to_string(healthy_s));
        on_every_motor_untuned(Json::object(), [&](VirtualMotor& motor, const MotorSheet& sheet) {
          motor.speed(share * sheet.no_load_rpm());
          if (healthy_s > 0) motor.run_for(healthy_s);
          motor.set(breakage.key, breakage.value);
          expect_cut_in_time(motor, breakage);
        });
      }
    }
  }
}

TEST(Supervisor, DoesSoInOpenLoopAndBehindASmallBridge) {
  for (const Breakage& breakage : breakages()) {
    VirtualMotor open(Json{{breakage.key, breakage.value}});
    open.duty(-0.3);
    expect_cut_in_time(open, breakage);
    VirtualMotor small(Json{{breakage.key, breakage.value}, {"bridge.max_current_a", 1.2}});
    small.speed(40);
    expect_cut_in_time(small, breakage);
  }
}

TEST(Supervisor, AtACrawlCutsWithinSixTenthsOfTheBreakawayDuty) {
  for (const Breakage& breakage : breakages()) {
    on_every_motor_untuned(
        {{breakage.key, breakage.value}}, [&](VirtualMotor& motor, const MotorSheet& sheet) {
          motor.speed(0.02 * sheet.no_load_rpm());
          int ticks = 0;
          for (Report report;
               std::abs(report.sample.duty) < 0.6 && report.state != State::kFault && ticks < 5000;
               ++ticks) {
            report = motor.step();
          }
          EXPECT_LT(ticks, 2000) << breakage.value;
          expect_cut_in_time(motor, breakage);
        });
  }
}

void expect_no_trip(VirtualMotor& motor, double rpm, double duration_s) {
  motor.speed(rpm);
  EXPECT_EQ(describe(motor.run_until_fault(duration_s)).code, "") << rpm;
}

TEST(Supervisor, NeverTripsAtACrawlInHardReversalsOrAtAnUnreachableSetpoint) {
  for (const double inertia : {1, 30}) {
    on_every_motor_untuned(
        {{"sim.inertia_scale", inertia},
         {"reference.max_accel_rpm_s", 1e8},
         {"reference.bandwidth_rad_s", 200}},
        [](VirtualMotor& motor, const MotorSheet& sheet) {
          for (const double share : {0.02, -0.003, 0.0, 0.95, -0.95, 0.95, 2.0}) {
            expect_no_trip(motor, share * sheet.no_load_rpm(), 2);
          }
        });
  }
}

TEST(Supervisor, NeverTripsUnderHalfTheStallTorque) {
  for (const char* load : {"sim.load_nm", "sim.drag_nm"}) {
    for (const double share : {0.0, 0.02, 0.11, 0.3, -0.11, -0.5}) {
      on_every_motor_untuned(Json::object(), [&](VirtualMotor& motor, const MotorSheet& sheet) {
        expect_no_trip(motor, share * sheet.no_load_rpm(), 1);
        motor.set(load, sheet.stall_nm() / 2);
        expect_no_trip(motor, share * sheet.no_load_rpm(), 10);
      });
    }
  }
}

TEST(Supervisor, TripsOnOverspeedHeatEdgeLossAndOverruns) {
  const auto trip = [](const Json& values, double most_s) {
    VirtualMotor motor(values);
    motor.duty(1);
    return motor.run_until_fault(most_s);
  };
  EXPECT_EQ(trip({{"sim.supply_v", 24}}, 0.2), Fault::kOverspeed);
  EXPECT_EQ(trip({{"sim.drag_nm", 7}}, 12), Fault::kOverheat);
  EXPECT_EQ(trip({{"sim.drag_nm", 1.5}}, 600), Fault::kNone);
  EXPECT_EQ(trip({{"sim.lost_edge_fraction", 0.15}}, 0.5), Fault::kEdgeLoss);
  EXPECT_EQ(trip({{"sim.loop_jitter_us", 1500}}, 0.5), Fault::kOverrun);
}

TEST(Supervisor, ANonFiniteValueIsAFaultThatCanBeCleared) {
  for (const char* controller : {"pid", "rtnn", "rtnn-bp"}) {
    VirtualMotor motor(Json{{"control.controller", controller}});
    motor.speed(std::nan(""));
    EXPECT_EQ(motor.run_until_fault(0.002), Fault::kNotFinite);
    motor.apply(command::ClearFault{});
    motor.speed(30);
    motor.run_for(3);
    EXPECT_NEAR(motor.true_rpm(), 30, 0.3) << controller;
  }
}

TEST(Supervisor, AFaultLatchesUntilItsCauseIsGoneAndItIsCleared) {
  VirtualMotor motor;
  motor.speed(30);
  motor.run_for(0.5);
  EXPECT_EQ(motor.step(Fault::kEmergencyStop).state, State::kFault);
  EXPECT_FALSE(motor.driven());
  motor.apply(command::ClearFault{});
  EXPECT_EQ(motor.step().state, State::kFault);
  motor.apply(command::Stop{});
  motor.speed(30);
  EXPECT_EQ(motor.step().fault, Fault::kEmergencyStop);
  motor.apply(command::ClearFault{});
  EXPECT_EQ(motor.step().state, State::kIdle);
}

TEST(CurrentGuard, KeepsTheTrueCurrentNearItsLimitInOpenLoopAndWhenBraking) {
  VirtualMotor motor(Json{{"bridge.max_current_a", 1.2}, {"bridge.brake_on_stop", true}});
  const auto within_limit = [&](const Report&) {
    ASSERT_LT(std::abs(motor.simulated()->current_a()), 1.3);
  };
  for (const double duty : {1, -1}) {
    motor.duty(duty);
    motor.run_for(2, within_limit);
    EXPECT_NEAR(motor.true_rpm(), 76 * duty, 1);
  }
  motor.apply(command::Stop{});
  motor.run_for(3, within_limit);
  EXPECT_EQ(motor.simulated()->drive().bridge, hw::Bridge::kBrake);
}

TEST(CurrentGuard, NeverKeepsAMotorRunningThatIsFasterThanItsDatasheet) {
  VirtualMotor motor(Json{{"bridge.max_current_a", 1}, {"motor.no_load_rpm", 55}});
  motor.duty(1);
  motor.run_for(2);
  motor.duty(0);
  motor.run_for(3);
  EXPECT_EQ(motor.true_rpm(), 0);
}

// A still shaft whose lines give one burst of edges a microsecond apart.
class GlitchingMotor final : public hw::Motor {
 public:
  explicit GlitchingMotor(std::uint32_t edges) {
    for (std::uint32_t i = 0; i < edges; ++i) {
      burst_.push_back(
          {4'900'000 + 1000 * i, i + 1, i % 2 == 0 ? hw::Line::kA : hw::Line::kB, i % 4 < 2});
    }
  }
  [[nodiscard]] hw::LineLevels initial_levels() const override { return {}; }
  hw::Reading read(std::int64_t now_ns) override {
    return now_ns == 5'000'000 ? hw::Reading{burst_} : hw::Reading{};
  }
  bool set_drive(hw::Drive /*drive*/) override { return true; }

 private:
  std::vector<hw::Edge> burst_;
};

TEST(CurrentGuard, AGlitchOnTheLinesNeitherRaisesTheDutyNorCountsAsHeat) {
  for (const std::uint32_t edges : {2, 5, 13}) {
    GlitchingMotor motor(edges);
    Tick tick(tick_config(resolve_settings({{"bridge.max_current_a", 1}})), motor);
    tick.apply(command::Hold{.demand = {.level = 0.02, .open_loop = true}});
    for (std::int64_t now_ns = 0; now_ns < 50'000'000; now_ns += 1'000'000) {
      const Report& report = tick.run({now_ns, now_ns});
      ASSERT_LT(report.sample.duty, 0.1) << edges;
      ASSERT_EQ(report.state, State::kRunning);
    }
  }
}

TEST(ControllerWatch, ThePidTakesOverFromAWildNetworkWithoutABump) {
  VirtualMotor motor(Json{{"control.controller", "rtnn-bp"}, {"rtnn_bp.ki_per_s", 5000}});
  motor.speed(30);
  Report report;
  for (int tick = 0; tick < 5000 && report.notices == 0; ++tick) report = motor.step();
  ASSERT_NE(report.notices & (kPidTookOverFromChatter | kPidTookOverFromDivergence), 0);
  EXPECT_NEAR(motor.step().sample.duty, report.sample.duty, 1e-9);
  EXPECT_EQ(motor.run_for(2).controller, control::kPidIndex);
  EXPECT_NEAR(motor.true_rpm(), 30, 0.2);
}

}  // namespace
}  // namespace motord
