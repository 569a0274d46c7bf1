// An external model's replies, one line a tick, and the ticks that take their edges.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "daemon/settings/setting_values.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {
namespace {

Texts plant_seeds() {
  return {R"({"edges": [[120400, "A", 1], [561900.5, "B", true]]}
{"edges": []}
{"edges": [[2900000, "B", 0], [2.1e6, "A", 0.0]], "rpm": 3}
{"edges": [[3000001, "A", 1], [3500000, "B", 1], [4000000, "A", false]]})"};
}

std::string reply_of(const std::vector<hw::Edge>& edges) {
  Json items = Json::array();
  for (const hw::Edge& edge : edges)
    items.push_back({edge.time_ns, edge.line == hw::Line::kA ? "A" : "B", edge.level ? 1 : 0});
  return Json{{"edges", items}}.dump();
}

bool test_plant(std::string_view input) {
  constexpr std::int64_t kPeriodNs = 1'000'000;
  static const Settings settings = resolve_settings({{"control.controller", "rtnn"}});
  ScriptedMotor motor;
  const auto tick = std::make_unique<Tick>(tick_config(settings), motor);
  tick->apply(command::Hold{{.level = 40}});
  std::int64_t until_ns = 0;
  std::uint32_t sequence = 0;
  for (const std::string& line : lines_of(input)) {
    until_ns += kPeriodNs;
    std::vector<hw::Edge>& edges = motor.coming;
    if (!accepts<std::invalid_argument>([&] { edges = hw::parse_plant_reply(line, until_ns); }))
      return false;
    require(std::ranges::is_sorted(edges, {}, &hw::Edge::time_ns), "edges are in order");
    require(reply_of(hw::parse_plant_reply(reply_of(edges), until_ns)) == reply_of(edges),
            "a reply comes back the same");
    for (hw::Edge& edge : edges) {
      require(edge.time_ns >= -kPeriodNs && edge.time_ns <= until_ns + kPeriodNs,
              "an edge is near the time that was asked for");
      edge.sequence = ++sequence;
    }
    require_sound(tick->run({until_ns, until_ns}), settings);
  }
  return true;
}

}  // namespace

Target plant_target() { return {plant_seeds, test_plant}; }

}  // namespace motord::fuzz
