// Runs the control thread's work on the real hardware's code, for callgrind and strace to count.
// The simulated motor makes the edges, between the ticks.

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "daemon/realtime/control_loop.h"
#include "daemon/realtime/deadline_timer.h"
#include "daemon/settings/setting_values.h"
#include "daemon/simulation/scenario.h"
#include "daemon/tick/denormals.h"
#include "hw/real/real_motor.h"
#include "hw/sim/simulated_motor.h"
#include "tests/bench/programs/tick/fake_board.h"

// callgrind counts what happens inside this function.
extern "C" [[gnu::noinline]] void counted_tick(motord::ControlLoop& loop,
                                               const motord::TickTime& time) {
  loop.run_tick(time, motord::Fault::kNone);
  loop.deliver(0);
}

namespace motord {
namespace {

constexpr std::int64_t kTickNs = 1'000'000;

// Prints each tick's edges and whether the controller learned.
void run_ticks(const std::vector<std::string>& arguments) {
  const Settings settings = resolve_settings(parse_assignments(std::span(arguments).subspan(3)));
  const Order order{command::RunProfile{read_scenario(arguments[1], settings).segments}, {}, 1};
  FakeBoard board(arguments[0]);
  const auto motor = hw::open_real_motor(FakeBoard::wiring(arguments[2] == "pins"), arguments[0]);
  const auto shaft = std::make_unique<hw::SimulatedMotor>(settings.sim);
  ControlLink link(16);
  const auto loop = std::make_unique<ControlLoop>(tick_config(settings), *motor, link);
  link.orders.push(&order);
  flush_denormals_to_zero();

  // The timer is there for its system calls; the ticks keep virtual time, however slow the tracer.
  DeadlineTimer timer(kTickNs / 10, settings.loop.spin_share);
  std::string lines;
  lines.reserve(1U << 20U);  // Its growth must not show as a tick's system call.
  Delivery delivery;
  std::int64_t now_ns = 0;
  do {
    const auto edges = shaft->read(now_ns).edges;
    board.send(edges);
    timer.wait();
    counted_tick(*loop, {now_ns, now_ns, 1});
    link.deliveries.pop(delivery);
    shaft->set_drive({hw::Bridge::kDrive, delivery.report.sample.duty});
    lines += fmt::format("{} {}\n", edges.size(), delivery.report.sample.learning);
    now_ns += kTickNs;
  } while (delivery.report.state == State::kRunning);
  board.send({});
  if (!delivery.report.profile.finished) throw std::runtime_error("the motor faulted");
  fmt::print("{}", lines);
}

}  // namespace
}  // namespace motord

int main(int count, char** words) try {
  if (count < 4)
    throw std::runtime_error("usage: tick_bench FOLDER SCENARIO pins|plain [KEY=VALUE]...");
  motord::run_ticks({words + 1, words + count});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
