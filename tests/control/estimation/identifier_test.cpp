#include "control/estimation/identifier.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

namespace motord::control {
namespace {

EncoderReading reading_of_an_edge(double age_s, double counts) {
  const double count_s = 1 / BenchScale().counts_per_s_at_no_load();
  EncoderReading reading{.fix = {.fresh = true,
                                 .advance = counts * count_s,
                                 .mean_age_s = age_s,
                                 .mean_square_age_s2 = square(age_s),
                                 .variance = square(0.01 * count_s),
                                 .cell_high = count_s}};
  reading.timing.quiet_s = 0;
  return reading;
}

// A freeze leaves edges that are far older than the step that the filter takes.
TEST(Identifier, StaysFiniteHoweverOldTheEdgesAre) {
  EXPECT_TRUE(rc::check([] {
    Identifier identifier({}, {});
    for (int stretch = 0; stretch < 10; ++stretch) {
      const double age_s = std::pow(2, *rc::gen::resize(100, rc::gen::inRange(-14, 12)));
      const int counts = *rc::gen::inRange(-100, 100);
      for (int tick = *rc::gen::inRange(1, 20); tick > 0; --tick) {
        identifier.update({.dt_s = 1e-3, .duty = 0.5}, reading_of_an_edge(age_s, counts));
        RC_ASSERT(std::isfinite(identifier.speed_pu()));
      }
    }
  }));
}

// The log's mean squares would carry a NaN on for good.
TEST(Identifier, ShowsNothingOfALostEstimateOnceItIsReset) {
  Identifier identifier({}, {});
  for (int tick = 0; tick < 2; ++tick)
    identifier.update({.dt_s = 1e-3, .duty = 0.5}, reading_of_an_edge(0, NAN));
  ASSERT_TRUE(std::isnan(identifier.speed_pu()));

  identifier.set_model({}, false);
  NetworkView view;
  identifier.show(view);
  EXPECT_EQ(identifier.speed_pu(), 0);
  EXPECT_EQ(identifier.drive(), 0);
  EXPECT_EQ(view.identified_pu, 0);
}

}  // namespace
}  // namespace motord::control
