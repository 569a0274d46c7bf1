#include "cli/report/figure.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace motord::cli {
namespace {

TEST(ReportTrace, RoundsAndGivesEvenTimesAsAStep) {
  Trace trace("duty", {.decimals = 2}, 100);
  trace.add(0.1, 0.126);
  trace.add(0.2, NAN);
  trace.add(0.3, -0.001);
  EXPECT_EQ(trace.json().dump(),
            R"({"name":"duty","x":{"first":0.1,"step":0.1},"y":[0.13,null,0.0]})");
  trace.add(0.5, 1);
  EXPECT_EQ(trace.json()["x"], Json::parse("[0.1, 0.2, 0.3, 0.5]"));
}

TEST(ReportTrace, KeepsEveryPointOrElseTheExtremesOfEachStretch) {
  EXPECT_TRUE(rc::check([] {
    const auto values = *rc::gen::container<std::vector<int>>(rc::gen::inRange(-999, 999));
    const std::size_t most_points = 4 * *rc::gen::inRange<std::size_t>(1, 20);
    Trace trace("", {}, most_points);
    for (std::size_t i = 0; i < values.size(); ++i) trace.add(static_cast<double>(i), values[i]);
    const std::vector<int> kept = trace.json()["y"];
    RC_ASSERT(kept.size() <= most_points);
    if (values.size() <= most_points) RC_ASSERT(kept == values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t first = 2 * (i / trace.stretch_points());
      const auto [low, high] =
          std::minmax(kept.at(first), kept.at(std::min(first + 1, kept.size() - 1)));
      RC_ASSERT(low <= values[i] && values[i] <= high);
    }
  }));
}

}  // namespace
}  // namespace motord::cli
