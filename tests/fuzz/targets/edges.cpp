// Any stream of edges through the whole tick. An input is four bytes of settings and then steps of
// three bytes each, which turn a shaft, spoil its edges, and command the motor.

#include <array>
#include <nlohmann/json.hpp>

#include "control/controllers/controller_table.h"
#include "daemon/settings/setting_values.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {
namespace {

enum Step : std::uint8_t {
  kFollowDuty,
  kForceSpeed,
  kStrayEdge,
  kShiftSequence,
  kShiftClock,
  kReorder,
  kMissTicks,
  kCommand,
  kStepKinds
};

class EdgeScript {
 public:
  explicit EdgeScript(const Settings& settings)
      : settings_(settings),
        tick_(tick_config(settings), motor_),
        period_ns_(std::llround(1e9 / settings.loop.rate_hz)) {}

  void take(Step step, std::uint8_t bits, std::int8_t amount) {
    const std::int64_t scaled = amount * (std::int64_t{1} << (bits / 4 % 40));
    if (step == kFollowDuty || step == kForceSpeed) {
      for (int i = 0; i <= bits && ticks_ < 1000; ++i) {
        speed_pu_ = step == kForceSpeed ? amount / 64.0 : std::lerp(speed_pu_, duty_, 0.02);
        turn();
        run_tick(1);
      }
    }
    if (step == kStrayEdge) add_edge(now_ns_ + scaled, (bits & 1U) != 0, (bits & 2U) != 0);
    if (step == kShiftSequence) sequence_ += static_cast<std::uint32_t>(scaled);
    if (step == kShiftClock) skew_ns_ = scaled;
    if (step == kReorder) std::reverse(motor_.coming.begin(), motor_.coming.end());
    if (step == kMissTicks) run_tick(1 + bits * std::abs(amount));
    if (step == kCommand) tick_.apply(command_for(bits, amount / 128.0));
  }

 private:
  Command command_for(std::uint8_t bits, double share) const {
    const std::array<Command, 7> commands{
        command::Hold{{.level = share * settings_.max_setpoint_rpm}},
        command::Hold{{.level = share, .open_loop = true}},
        command::MoveTo{share, settings_.max_setpoint_rpm},
        command::StartAutotune{},
        command::Stop{},
        command::ClearFault{},
        command::Configure{live_config(settings_), bits % control::controller_kinds().size()}};
    return commands[bits % commands.size()];
  }

  void add_edge(std::int64_t time_ns, bool on_b, bool level) {
    motor_.coming.push_back({time_ns, ++sequence_, on_b ? hw::Line::kB : hw::Line::kA, level});
  }

  void turn() {
    const double counts = speed_pu_ * 1e-5 * static_cast<double>(period_ns_);
    const double before = std::exchange(position_, position_ + counts);
    while (count_ != std::llround(position_)) {
      const bool forward = counts > 0;
      const std::int64_t boundary = forward ? count_++ : --count_;
      const double share = (static_cast<double>(boundary) + 0.5 - before) / counts;
      add_edge(now_ns_ + skew_ns_ + std::llround(share * static_cast<double>(period_ns_)),
               (boundary & 1) != 0, ((boundary & 2) == 0) == forward);
    }
  }

  void run_tick(std::int64_t periods) {
    ++ticks_;
    now_ns_ += periods * period_ns_;
    const Report& report = tick_.run({now_ns_, now_ns_, periods});
    require_sound(report, settings_);
    duty_ = report.sample.duty;
  }

  Settings settings_;
  ScriptedMotor motor_;
  Tick tick_;
  std::int64_t period_ns_;
  std::int64_t now_ns_ = 0;
  std::int64_t skew_ns_ = 0;
  std::int64_t count_ = 0;
  std::uint32_t sequence_ = 0;
  int ticks_ = 0;
  double position_ = 0;
  double speed_pu_ = 0;
  double duty_ = 0;
};

Texts edge_seeds() {
  Texts seeds;
  for (char kind = 0; kind < 5; ++kind) {
    seeds.push_back({kind, 0, 0, 0, kCommand, 0, 60, kFollowDuty, 90, 0, kStrayEdge, 41, -9,
                     kFollowDuty, 20, 0});
    seeds.push_back({kind, kind, 50, kind, kCommand, kind, -60, kForceSpeed, 30, -20});
  }
  return seeds;
}

bool test_edges(std::string_view input) {
  if (input.size() < 4) return false;
  const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(input[i]); };
  constexpr std::array kRatesHz{1000, 10'000, 200};
  Settings settings = resolve_settings({{"loop.rate_hz", kRatesHz[byte(1) % kRatesHz.size()]}});
  settings.controller = control::controller_names()[byte(0) % control::controller_kinds().size()];
  settings.safety.max_duty = 1 - byte(2) / 270.0;
  settings.safety.brake_on_stop = (byte(3) & 1U) != 0;
  settings.invert_encoder = (byte(3) & 2U) != 0;
  settings.safety.pid_takes_over = (byte(3) & 4U) == 0;
  if ((byte(3) & 8U) != 0) settings.safety.max_current_a = 2;

  const auto script = std::make_unique<EdgeScript>(settings);
  for (std::size_t i = 4; i + 2 < input.size(); i += 3) {
    script->take(static_cast<Step>(byte(i) % kStepKinds), byte(i + 1),
                 static_cast<std::int8_t>(input[i + 2]));
  }
  return true;
}

}  // namespace

Target edges_target() { return {edge_seeds, test_edges}; }

}  // namespace motord::fuzz
