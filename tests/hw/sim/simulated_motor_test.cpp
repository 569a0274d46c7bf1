#include "hw/sim/simulated_motor.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace motord::hw {
namespace {

struct Spin {
  explicit Spin(const SimConfig& config = {}) : motor(config) { motor.read(0); }

  // Returns the final speed.
  double run(Drive drive, int ms) {
    EXPECT_TRUE(motor.set_drive(drive));
    for (int i = 0; i < ms; ++i) {
      const Reading reading = motor.read(now_ns += 1'000'000);
      edges.insert(edges.end(), reading.edges.begin(), reading.edges.end());
    }
    return motor.output_rpm();
  }
  double drive(double duty, int ms) { return run({Bridge::kDrive, duty}, ms); }

  SimulatedMotor motor;
  std::int64_t now_ns = 0;
  std::vector<Edge> edges;
};

TEST(SimulatedMotor, MatchesTheDatasheetOfThe37D) {
  Spin free;
  EXPECT_NEAR(free.drive(1, 90), 76 * 0.63, 1.5);
  EXPECT_NEAR(free.drive(1, 1000), 76, 0.5);
  EXPECT_NEAR(free.motor.current_a(), 0.2, 0.01);
  Spin held({.jammed = true});
  held.drive(1, 20);
  EXPECT_NEAR(held.motor.current_a(), 5.5, 0.01);
  EXPECT_TRUE(held.edges.empty());
}

TEST(SimulatedMotor, ALeadsBGoingForwardAndEdgesAreUneven) {
  Spin spin;
  spin.drive(0.5, 1000);
  EXPECT_TRUE(spin.edges[0].line == Line::kA && spin.edges[0].level);
  EXPECT_TRUE(spin.edges[1].line == Line::kB && spin.edges[1].level);
  std::vector<std::int64_t> gaps_ns;
  for (std::size_t i = spin.edges.size() - 64; i < spin.edges.size(); ++i) {
    gaps_ns.push_back(spin.edges[i].time_ns - spin.edges[i - 1].time_ns);
  }
  EXPECT_GT(std::ranges::max(gaps_ns), std::ranges::min(gaps_ns) * 5 / 4);
}

TEST(SimulatedMotor, TurnsAgainAfterThePowerWasOff) {
  Spin spin;
  spin.drive(1, 100);
  spin.motor.configure({.supply_v = 0});
  EXPECT_NEAR(spin.drive(1, 1000), 0, 0.01);
  spin.motor.configure({});
  EXPECT_NEAR(spin.drive(1, 1000), 76, 0.5);
}

TEST(SimulatedMotor, SettlesWhereItShouldEvenIfThatTakesLessThanAStep) {
  constexpr double kRpmPerRadS = 30 / std::numbers::pi / 131.25;
  EXPECT_NEAR(Spin({.torque_constant_nm_a = 8}).drive(1, 100), 12.0 / 8 * kRpmPerRadS, 1e-3);
  // The stall torque, less friction, against 1 N m s.
  EXPECT_NEAR(Spin({.viscous_nm_s = 1}).drive(1, 100), 0.0585 * kRpmPerRadS, 1e-4);
}

TEST(SimulatedMotor, HasABoundedSpeedAtTheEndsOfEveryRange) {
  EXPECT_TRUE(rc::check([] {
    const auto any = [](double low, double usual, double high) {
      return *rc::gen::element(low, usual, high);
    };
    Spin spin({.supply_v = any(0, 12, 1000),
               .resistance_ohm = any(0.01, 2, 1e4),
               .inductance_h = any(1e-6, 2e-3, 1),
               .torque_constant_nm_a = any(1e-4, 0.01, 10),
               .inertia_kg_m2 = any(1e-9, 5e-6, 1),
               .gear_ratio = any(0.01, 131, 1e5),
               .backlash_deg = any(0, 1, 30),
               .viscous_nm_s = any(0, 6e-7, 1),
               .cogging_nm = any(0, 4e-4, 100),
               .load_nm = any(-1e4, 0, 1e4),
               .fan_nm = any(0, 1, 1e4)});
    RC_ASSERT(std::isfinite(spin.drive(1, 20)));
  }));
}

TEST(SimulatedMotor, NeedsMoreDutyToStartThanToKeepTurning) {
  Spin spin({.cogging_nm = 0});
  EXPECT_EQ(spin.drive(0.055, 500), 0);
  spin.drive(0.2, 500);
  EXPECT_GT(spin.drive(0.055, 2000), 0.5);
}

TEST(SimulatedMotor, BrakingIsQuickerThanCoasting) {
  Spin braked;
  Spin coasting;
  braked.drive(1, 1000);
  coasting.drive(1, 1000);
  EXPECT_EQ(braked.run({Bridge::kBrake}, 400), 0);
  EXPECT_GT(coasting.run({Bridge::kCoast}, 400), 55);
  EXPECT_EQ(coasting.run({Bridge::kCoast}, 3000), 0);
}

TEST(SimulatedMotor, ACoastingBridgeIsFarFromLinear) {
  EXPECT_LT(Spin({.decay = Decay::kCoast}).drive(0.45, 1000), 1);
  EXPECT_NEAR(Spin({.decay = Decay::kCoast}).drive(0.75, 1000), 36, 2);
}

TEST(SimulatedMotor, LoadsSlowItAsTheTorqueLineSays) {
  // The stall torque is 8.02 N·m.
  EXPECT_NEAR(Spin({.load_nm = 4.01}).drive(1, 1500), 76 - 39, 0.5);
  EXPECT_NEAR(Spin({.drag_nm = 4.01}).drive(-1, 1500), -76 + 39, 0.5);
  EXPECT_NEAR(Spin({.fan_nm = 8.02}).drive(1, 1500), 47.3, 0.5);
}

TEST(SimulatedMotor, BehindBacklashTheOutputStartsLate) {
  Spin spin({.inertia_scale = 3, .backlash_deg = 2});
  EXPECT_EQ(spin.drive(0.5, 15), 0);
  EXPECT_GT(spin.edges.size(), 3U);
  EXPECT_GT(spin.drive(0.5, 100), 5);
}

TEST(SimulatedMotor, LosesAndReordersEdgesOnDemand) {
  Spin spin({.lost_edge_fraction = 0.1, .reordered_edge_fraction = 0.1});
  spin.drive(1, 1000);
  EXPECT_NEAR(static_cast<double>(spin.edges.size()) / spin.edges.back().sequence, 0.9, 0.02);
  EXPECT_FALSE(std::ranges::is_sorted(spin.edges, {}, &Edge::sequence));
}

}  // namespace
}  // namespace motord::hw
