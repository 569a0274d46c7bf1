// Settings as a TOML file, as --set and as the saved settings.json, and a few ticks under them.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "api/error.h"
#include "api/json_text.h"
#include "daemon/settings/setting_values.h"
#include "daemon/settings/settings_store.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {
namespace {

Texts settings_seeds() {
  Texts seeds{source_file("systemd/motord.toml"), "Control.Controller=RTNN\nloop.rate_hz = +.5e3",
              "control.controller = 'rtnn-bp'\nmotor = {gear_ratio = 1_0, no_load_rpm = 0x40}",
              R"({"format": 1, "settings": {"pid.kp": {"value": 2, "file_value": null},
                  "safety.max_setpoint_rpm": {"value": 20, "file_value": null}}})"};
  const Json defaults = all_values(resolve_settings(Json::object()));
  for (const auto& [key, value] : defaults.items()) {
    if (!value.is_null()) seeds.push_back(fmt::format("{} = {}\n", key, value.dump()));
  }
  return seeds;
}

void require_usable(const Settings& settings) {
  VirtualBench bench(settings);
  bench.apply(command::Hold{{.level = settings.max_setpoint_rpm}});
  require_sound_ticks(bench, 20);
}

bool test_written_settings(const std::function<Json()>& read) {
  Json values;
  Settings settings;
  if (!accepts<api::BadInput>([&] { settings = resolve_settings(values = read()); })) return false;
  const Json all = all_values(settings);
  Texts assignments;
  for (const auto& [key, value] : values.items()) {
    require(all.at(key) == value, "a setting has the value that was written", key);
    assignments.push_back(key + "=" + api::to_text(value));
  }
  // Bytes that are not UTF-8 are printed as other ones.
  if (Json::parse(api::to_text(values)) == values)
    require(parse_assignments(assignments) == values, "--set takes every value back");
  require_usable(settings);
  return true;
}

// The daemon sets this file aside whatever is thrown.
bool test_saved_settings(std::string_view input) {
  Json document;
  if (!accepts<api::BadInput>([&] { document = api::parse_json(input); })) return false;
  SettingsStore store(Json::object(), Json::object());
  const Json empty = store.saved_document();
  if (!accepts<std::exception>([&] { store.restore(document); })) {
    require(store.saved_document() == empty, "nothing of a refused file is applied");
    return false;
  }
  const Settings& now = store.current();
  require(now.overspeed_rpm <= store.at_start().overspeed_rpm &&
              now.max_setpoint_rpm <= store.at_start().max_setpoint_rpm,
          "a saved file loosens no limit");
  SettingsStore again(Json::object(), Json::object());
  again.restore(store.saved_document());
  require(all_values(again.current()) == all_values(now), "saved settings come back the same");
  require_usable(now);
  return true;
}

bool test_settings(std::string_view input) {
  const bool as_file =
      test_written_settings([&] { return read_settings_file(file_holding(input)); });
  const bool as_set = test_written_settings([&] { return parse_assignments(lines_of(input)); });
  return test_saved_settings(input) || as_file || as_set;
}

}  // namespace

Target settings_target() { return {settings_seeds, test_settings}; }

}  // namespace motord::fuzz
