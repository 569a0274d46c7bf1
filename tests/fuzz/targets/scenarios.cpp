// A scenario file, and its first ticks on the simulated motor.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "daemon/settings/setting_table.h"
#include "daemon/settings/setting_values.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {
namespace {

Texts scenario_seeds() {
  Texts seeds{R"({"segments": [
      {"type": "square", "rpm": 9, "amplitude_rpm": 5, "frequency_hz": 90, "duration_s": 0.01},
      {"type": "prbs", "duty": 0, "amplitude_duty": 1, "frequency_hz": 500, "seed": 7,
       "duration_s": 0.01},
      {"type": "chirp", "rpm": 9, "amplitude_rpm": 5, "frequency_hz": 1, "end_frequency_hz": 90,
       "duration_s": 0.01}]})"};
  for (const auto& file : std::filesystem::directory_iterator(MOTORD_SOURCE "/examples")) {
    if (file.path().extension() == ".json")
      seeds.push_back(source_file("examples/" + file.path().filename().string()));
  }
  Json scenario = Json::parse(R"({"segments": [{"type": "hold", "duty": 1, "duration_s": 1}]})");
  for (const Setting& setting : setting_table()) {
    if (!setting.field.name.starts_with("sim.") || setting.change != Change::kLive) continue;
    scenario["events"][0] = {{"at_s", 0.01}, {setting.field.name.substr(4), setting.get({})}};
    seeds.push_back(scenario.dump());
  }
  return seeds;
}

// Every tick of a long profile would take too long, so this leaps through it.
void require_demands_in_range(const Scenario& scenario, const Settings& settings) {
  constexpr double kPeriodS = 1e-3;
  const std::int64_t ticks = control::profile_ticks(scenario.segments, kPeriodS);
  control::ProfilePlayer player(kPeriodS);
  player.start(scenario.segments, {});
  for (std::int64_t tick = 0; tick < std::min<std::int64_t>(ticks, 20'000); tick += 1 + tick / 8) {
    const auto demand = player.at(tick);
    require(demand.has_value(), "a profile lasts as long as it says");
    const double most = demand->open_loop ? 1 : settings.max_setpoint_rpm;
    require(std::abs(demand->level) <= most + 1e-9, "a demand is within its limit");
  }
}

bool test_scenario(std::string_view input) {
  static const Settings settings = resolve_settings(Json::object());
  Scenario scenario;
  if (!accepts<api::BadInput>([&] { scenario = read_scenario(file_holding(input), settings); }))
    return false;
  require(std::ranges::is_sorted(scenario.events, {}, &SimEvent::at_s), "events are in order");
  require_demands_in_range(scenario, settings);

  struct Enough {};
  VirtualBench bench(settings);
  try {
    bench.play(scenario, [](const Report& report) {
      require_sound(report, settings);
      if (report.sample.tick == 50) throw Enough{};
    });
  } catch (const Enough&) {
    require_sound_ticks(bench, 1);
  }
  return true;
}

}  // namespace

Target scenarios_target() { return {scenario_seeds, test_scenario}; }

}  // namespace motord::fuzz
