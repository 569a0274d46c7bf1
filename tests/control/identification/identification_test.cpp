#include <gtest/gtest.h>

#include <cmath>

#include "control/identification/emulator.h"
#include "control/identification/physical_fit.h"
#include "control/identification/rtnn_model.h"

namespace motord::control {
namespace {

PhysicalFit fitted_in_turn(const Grid& grid) {
  return fit_physical_model(grid, [](std::size_t count, const auto& task) {
    for (std::size_t i = 0; i < count; ++i) task(i);
  });
}

// Random steps about `centre`, with noise on the speed.
Grid steps_of(const PhysicalModel& model, double centre, double swing) {
  std::mt19937_64 random(5);
  Grid grid{.period_s = 0.005, .speed = std::vector<double>(3000)};
  while (grid.input.size() < 3000)
    grid.input.insert(grid.input.end(), 50, centre + swing * symmetric_uniform(random));
  grid.speed = free_run(PhysicalRun(model, grid.period_s, 0), grid);
  for (std::size_t k = 1; k < 3000; ++k) grid.speed[k] += symmetric_uniform(random);
  return grid;
}

constexpr PhysicalModel kSticky{
    .gain = 10, .time_constant_s = 0.1, .delay_s = 0.012, .friction = 25, .dead_zone = 1.5};

TEST(PhysicalFit, FindsEachParameterWithinItsUncertaintyDespiteOutliers) {
  Grid grid = steps_of(kSticky, 0, 12);
  for (std::size_t k = 53; k < 3000; k += 150) grid.speed[k] += 400;
  const PhysicalFit fit = fitted_in_turn(grid);
  EXPECT_EQ(fit.model.saturation, HUGE_VAL);
  for (std::size_t i = 0; i + 1 < kPhysicalParameters.size(); ++i) {
    const auto [name, member] = kPhysicalParameters[i];
    ASSERT_EQ(fit.uncertainty[i].has_value(), kSticky.*member != 0) << name;
    EXPECT_NEAR(fit.model.*member, kSticky.*member, 4 * fit.uncertainty[i].value_or(0)) << name;
    EXPECT_NEAR(fit.model.*member, kSticky.*member, 0.1 * kSticky.*member) << name;
  }
}

TEST(PhysicalFit, SaysThatOneWayDataCannotShowADeadZone) {
  EXPECT_FALSE(fitted_in_turn(steps_of(kSticky, 8, 3)).uncertainty[6]);
}

TEST(NeuralModels, EachFollowsAStickyMotorInFreeRunAtAnyPeriod) {
  const Grid grid = steps_of(kSticky, 8, 3);
  const PhysicalModel rough = fitted_in_turn(grid).model;
  const auto expect_fit = [&](const auto& model, const LearningCurve& curve) {
    EXPECT_GT(fit_percent(grid.speed, free_run(model.start(grid.period_s, 0), grid)), 85);
    const Stepper fine = model.start(grid.period_s / 2, 0);
    EXPECT_GT(fit_percent(grid.speed,
                          free_run([&](double input) { return fine(input), fine(input); }, grid)),
              85);
    EXPECT_LT(std::ranges::min(curve), curve.front());
  };
  for (const bool backpropagation : {false, true}) {
    LearningCurve curve;
    expect_fit(train_rtnn_model(grid, rough, {.backpropagation = backpropagation}, curve), curve);
  }
  for (const NetworkKind kind : {NetworkKind::kPerceptron, NetworkKind::kRbf}) {
    LearningCurve curve;
    expect_fit(train_emulator(kind, grid, rough, {.epochs = 20}, curve), curve);
  }
}

TEST(NeuralModels, BothLearnFrictionAgainstSpeed) {
  const auto friction = [](double speed) {
    return 2 + std::exp(-speed * speed / 100) + speed / 50;
  };
  std::vector<double> x;
  std::vector<double> y;
  for (int speed = 0; speed <= 60; ++speed) y.push_back(friction(x.emplace_back(speed)));
  for (const NetworkKind kind : {NetworkKind::kPerceptron, NetworkKind::kRbf}) {
    LearningCurve curve;
    const auto learned = learn_curve(kind, x, y, {}, curve);
    for (const double speed : {3.5, 17.5, 44.5}) EXPECT_NEAR(learned(speed), friction(speed), 0.08);
  }
}

TEST(Recording, UnevenAndRepeatedTimesGoOntoAnEvenGrid) {
  Recording recording{{0, 0, 1, 1, 2.5, 3}, {1, 1, 2, 2, 4, 0}, {0, 0, 3, 3, 9, 10}};
  recording.differentiate();
  EXPECT_EQ(recording.speed, (std::vector<double>{3, 3, 4, 2}));
  const Grid grid = on_grid(recording, 4, 1);
  EXPECT_EQ(grid.input, (std::vector<double>{1, 2, 3, 0}));
  EXPECT_NEAR(grid.speed[2], 3 + 1 / 1.5, 1e-12);
}

TEST(Datasheet, GivesThe37DsConstants) {
  const MotorConstants constants = constants_from({12, 76, 0.2, 5.5, 131.25, 5e-6, 2.3e-3});
  EXPECT_NEAR(constants.resistance_ohm, 2.18, 0.005);
  EXPECT_NEAR(constants.torque_constant_nm_a, 0.0111, 5e-5);
  EXPECT_NEAR(constants.friction_nm, 2.2e-3, 5e-5);
  EXPECT_NEAR(constants.volts_to_rpm.time_constant_s, 0.088, 0.001);
  EXPECT_NEAR(constants.volts_to_rpm.input_for(76), 12, 1e-9);
}

}  // namespace
}  // namespace motord::control
