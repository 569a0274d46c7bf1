#include "daemon/realtime/wake_margin.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>

#include "daemon/realtime/deadline_timer.h"

namespace motord {
namespace {

TEST(WakeMargin, CoversNearlyEveryWakeUpAndShrinksWhenTheKernelCalmsDown) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  WakeMargin margin(80'000);
  const auto late_share = [&](double mean_ns) {
    std::exponential_distribution<double> lateness_ns(1 / mean_ns);
    int late = 0;
    for (int tick = 0; tick < 20'000; ++tick) {
      const auto overslept_ns = static_cast<std::int64_t>(lateness_ns(random));
      late += overslept_ns > margin.ns() ? 1 : 0;
      margin.learn(overslept_ns, 5000);
    }
    return late / 20'000.0;
  };
  EXPECT_LT(late_share(8000), 0.005);
  EXPECT_GT(margin.ns(), 40'000);
  EXPECT_LT(late_share(1000), 0.005);
  EXPECT_LT(margin.ns(), 12'000);
}

TEST(WakeMargin, WithTheTickItStaysWithinTheBudget) {
  EXPECT_TRUE(rc::check([] {
    const auto budget_ns = *rc::gen::inRange<std::int64_t>(0, 500'000);
    const auto work_ns = *rc::gen::inRange<std::int64_t>(0, 200'000);
    const auto overslept_ns = *rc::gen::inRange<std::int64_t>(0, 10'000'000);
    WakeMargin margin(budget_ns);
    for (int tick = 0; tick < 1000; ++tick) {
      margin.learn(overslept_ns, work_ns);
      RC_ASSERT(margin.ns() >= 0 && margin.ns() <= budget_ns);
    }
    RC_ASSERT(margin.ns() <= std::max<std::int64_t>(budget_ns - work_ns, 0) + 100);
  }));
}

TEST(DeadlineTimer, NeverReturnsBeforeADeadlineAndKeepsItsPhase) {
  constexpr std::int64_t kPeriodNs = 200'000;
  DeadlineTimer timer(kPeriodNs, 0.5);
  TickTime before = timer.wait();
  for (int tick = 0; tick < 200; ++tick) {
    const TickTime time = timer.wait();
    ASSERT_GE(time.now_ns, time.deadline_ns);
    ASSERT_EQ(time.deadline_ns, before.deadline_ns + time.periods * kPeriodNs);
    before = time;
  }
}

}  // namespace
}  // namespace motord
