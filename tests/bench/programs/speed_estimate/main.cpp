// Plays a scenario on the simulated motor, gives its edges to motord and to LinuxCNC's encoder,
// and prints each tick's true speed and what each made of it.

#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "daemon/settings/setting_values.h"
#include "daemon/simulation/scenario.h"
#include "daemon/tick/tick.h"
#include "hw/sim/simulated_motor.h"
#include "tests/bench/programs/speed_estimate/linuxcnc_encoder.h"

namespace motord {
namespace {

struct TappedMotor final : hw::Motor {
  explicit TappedMotor(const hw::SimConfig& config) : simulated(config) {}

  [[nodiscard]] hw::LineLevels initial_levels() const override { return {}; }
  hw::Reading read(std::int64_t now_ns) override { return latest = simulated.read(now_ns); }
  bool set_drive(hw::Drive drive) override { return simulated.set_drive(drive); }

  hw::SimulatedMotor simulated;
  hw::Reading latest;
};

void print_speeds(const std::vector<std::string>& arguments) {
  constexpr std::int64_t kTickNs = 1'000'000;
  const Settings settings = resolve_settings(parse_assignments(std::span(arguments).subspan(3)));
  const Scenario scenario = read_scenario(arguments[2], settings);
  const TickConfig config = tick_config(settings);
  LinuxCncEncoder peer(arguments[0], config.scale.counts_per_output_rev(),
                       std::stoll(arguments[1]));
  TappedMotor motor(settings.sim);
  const auto tick = std::make_unique<Tick>(config, motor);
  tick->apply(command::RunProfile{scenario.segments});

  fmt::print("true_rpm,speed_rpm,measured_rpm,linuxcnc_rpm\n");
  auto event = scenario.events.begin();
  for (std::int64_t now_ns = 0;; now_ns += kTickNs) {
    const Report& report = tick->run({now_ns, now_ns, 1});
    if (report.profile.finished) return;
    if (report.state != State::kRunning) throw std::runtime_error("the motor faulted");
    fmt::print("{},{},{},{}\n", motor.simulated.output_rpm(), report.sample.speed_rpm,
               report.sample.measured_rpm, peer.rpm_at(now_ns, motor.latest.edges));
    for (; event != scenario.events.end() && event->at_s <= report.sample.t_s; ++event) {
      motor.simulated.configure(event->sim);
    }
  }
}

}  // namespace
}  // namespace motord

int main(int count, char** words) try {
  if (count < 4)
    throw std::runtime_error(
        "usage: speed_estimate_bench ENCODER.so BASE_PERIOD_NS SCENARIO [KEY=VALUE]...");
  motord::print_speeds({words + 1, words + count});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
