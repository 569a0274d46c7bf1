#include "daemon/realtime/control_loop.h"

#include <gtest/gtest.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "control/controllers/controller_table.h"
#include "daemon/realtime/deadline_timer.h"
#include "daemon/settings/setting_values.h"
#include "daemon/telemetry/duration_histogram.h"
#include "hw/sim/simulated_motor.h"
#include "tests/support/allocation_count.h"

namespace motord {
namespace {

struct LoopBench {
  void send(Command command) {
    orders.push_back({std::move(command), settings.sim, ++sequence});
    ASSERT_TRUE(link.orders.push(&orders.back()));
  }
  // Returns how often the ticks allocated.
  std::size_t run(int ticks, Fault alarm = Fault::kNone) {
    return testing::allocations_in([&] {
      for (int tick = 0; tick < ticks; ++tick) {
        now_ns += 1'000'000;
        loop.run_tick({now_ns, now_ns, 1}, alarm);
        loop.deliver(1);
        if (draining) link.deliveries.pop(latest);
      }
    });
  }

  Settings settings = resolve_settings(Json::object());
  hw::SimulatedMotor motor{settings.sim};
  ControlLink link{100};
  ControlLoop loop{tick_config(settings), motor, link};
  std::deque<Order> orders;
  std::uint64_t sequence = 0;
  std::int64_t now_ns = 0;
  Delivery latest;
  bool draining = true;
};

TEST(ControlLoop, NoTickAllocatesUnderAnyControllerOrCommand) {
  ASSERT_GT(
      testing::allocations_in([] { EXPECT_EQ(Json(std::string(99, 'x')).dump().size(), 101U); }),
      0U);
  for (std::size_t controller = 0; controller < control::controller_kinds().size(); ++controller) {
    LoopBench bench;
    bench.send(command::Configure{live_config(bench.settings), controller});
    bench.send(command::Hold{.demand = {.level = 40}});
    EXPECT_EQ(bench.run(500), 0U);
    EXPECT_GT(bench.latest.report.sample.speed_rpm, 20);
    bench.send(command::RunProfile{{{control::Shape::kPrbs, {-20}, 1, 10, 5}}});
    EXPECT_EQ(bench.run(1500), 0U);
    bench.send(command::Hold{.demand = {.level = 0.5, .open_loop = true}});
    EXPECT_EQ(bench.run(100) + bench.run(10, Fault::kNotFinite), 0U);
    EXPECT_EQ(bench.latest.report.state, State::kFault);
  }
}

TEST(ControlLoop, NorDoesOneDuringAnAutotune) {
  LoopBench bench;
  bench.send(command::StartAutotune{});
  EXPECT_EQ(bench.run(7000), 0U);
  bench.send(command::TryDesign{
      control::design_from(bench.loop.tick().autotune_recording(), bench_scale(bench.settings))});
  bench.send(command::GetTuning{std::make_shared<control::Tuning>()});
  EXPECT_EQ(bench.run(13'000), 0U);
  EXPECT_EQ(bench.latest.report.autotune.outcome, AutotuneOutcome::kPassed);
}

TEST(ControlLoop, AStopPassesAFullQueueAndCancelsWhatCameBefore) {
  LoopBench bench;
  while (bench.link.orders.write_available() > 0)
    bench.send(command::RunProfile{{{control::Shape::kHold, {40}, 10}}});
  bench.run(1);
  EXPECT_EQ(bench.latest.report.state, State::kRunning);
  bench.link.stop_sequence = ++bench.sequence;
  for (int tick = 0; tick < 1100; ++tick) {
    bench.run(1);
    ASSERT_EQ(bench.latest.report.state, State::kIdle);
  }
  bench.link.stop_sequence = ++bench.sequence;
  bench.send(command::Hold{.demand = {.level = 10}});
  bench.run(2);
  EXPECT_EQ(bench.latest.report.state, State::kRunning);
}

TEST(ControlLoop, ReportsThatFindNoRoomAreCountedAndTheirNoticesKept) {
  LoopBench bench;
  bench.draining = false;
  bench.send(command::Hold{.demand = {.level = 40}, .timeout_s = 0.12});
  bench.run(150);
  bench.link.deliveries.consume_all([](const Delivery&) {});
  bench.draining = true;
  bench.run(1);
  EXPECT_EQ(bench.latest.dropped_before, 50);
  EXPECT_EQ(bench.latest.report.notices, kTimeoutLapsed);
}

TEST(DueTick, AnOverrunSkipsWholePeriodsAndKeepsThePhase) {
  EXPECT_EQ(due_tick(5'000, 6'020, 1000).periods, 1);
  const TickTime late = due_tick(5'000, 9'700, 1000);
  EXPECT_EQ(late.periods, 4);
  EXPECT_EQ(late.deadline_ns, 9'000);
}

TEST(DurationHistogram, GivesQuantilesToAboutOnePercent) {
  DurationHistogram histogram;
  for (int i = 0; i <= 10'000; ++i) histogram.add(i * 0.1);
  const Json summary = histogram.summary();
  EXPECT_NEAR(summary["median"], 500, 5);
  EXPECT_NEAR(summary["p99"], 990, 10);
  EXPECT_EQ(summary["max"], 1000);
}

TEST(DurationHistogram, CoarseBinsStartOnDecadesAndHoldEveryDuration) {
  DurationHistogram histogram;
  EXPECT_EQ(histogram.coarse_bins(), Json::array());
  for (const double duration_us : {9.999, 10.0, 12.5, 16.0}) histogram.add(duration_us);
  EXPECT_EQ(histogram.coarse_bins(), Json::parse("[[7.9433, 10, 1], [10, 12.5893, 2],"
                                                 " [12.5893, 15.8489, 0], [15.8489, 19.9526, 1]]"));
  for (const double duration_us : {-3.0, 1.0, 100.0, 1e3, 1e4, 1e5, 5e6})
    histogram.add(duration_us);
  const Json bins = histogram.coarse_bins();
  ASSERT_EQ(bins.size(), 71);
  for (int decade = 0; decade <= 7; ++decade) {
    const Json& bin = bins[std::size_t{10} * decade];
    EXPECT_DOUBLE_EQ(bin[0], std::pow(10, decade - 1));
    EXPECT_EQ(bin[2], decade == 2 ? 2 : 1) << decade;
  }
  EXPECT_EQ(bins.back()[1], 5e6);
}

}  // namespace
}  // namespace motord
