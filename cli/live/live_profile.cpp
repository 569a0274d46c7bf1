#include "cli/live/live_profile.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/live/log_pages.h"
#include "cli/live/waiting.h"
#include "cli/output/terminal.h"
#include "daemon/files/files.h"
#include "daemon/simulation/scenario.h"

namespace motord::cli {
namespace {

// Returns the last status.
Json await_profile(api::Client& daemon, const Json& started) {
  return follow_motor(daemon, [&](const Json& status) {
    const Json& profile = status.at("profile");
    const bool ours = profile.at("number") == started.at("number");
    if (ours && profile.at("state") == "finished") return true;
    if (!ours || profile.at("state") != "playing") {
      throw std::runtime_error(
          "the motor was stopped or given another command before the profile's end");
    }
    show_progress(fmt::format("{:.1f} of {:g} s, {:.2f} rpm", profile.at("elapsed_s").get<double>(),
                              started.at("duration_s").get<double>(),
                              status.at("speed_rpm").get<double>()));
    return false;
  });
}

void score_from_log(api::Client& daemon, const Json& started,
                    const std::function<void(const Sample&)>& on_tick, PlayedProfile& played) {
  const double from_s = started.at("start_s");
  const Json request{
      {"run", started.at("run")},
      {"from_s", from_s},
      {"to_s", from_s + started.at("duration_s").get<double>()},
      {"columns", {"t_s", "setpoint_rpm", "reference_rpm", "speed_rpm", "duty", "closed_loop"}}};
  control::TrackingScore score;
  LogGaps gaps;
  for_each_log_page([&](const Json& params) { return daemon.call("log.read", params); }, request,
                    [&](const Json& page) {
                      gaps.add(page);
                      for (const Json& row : page.at("rows")) {
                        const Sample sample{.t_s = row[0].get<double>() - from_s,
                                            .setpoint_rpm = row[1],
                                            .reference_rpm = row[2],
                                            .speed_rpm = row[3],
                                            .duty = row[4],
                                            .closed_loop = row[5]};
                        score.add({row[0], sample.setpoint_rpm, sample.reference_rpm,
                                   sample.speed_rpm, sample.duty, sample.closed_loop != 0});
                        if (on_tick) on_tick(sample);
                      }
                    });
  played.tracking.figures = score.figures();
  if (!gaps.empty()) played.mishaps.push_back(gaps.text(played.run));
}

}  // namespace

Json read_segments(const std::string& path) {
  const Json scenario = read_json_file(path);
  check_scenario_outline(scenario);
  if (!scenario.value("events", Json::array()).empty()) {
    note("the scenario's events are left out: they act only in `motorctl simulate`");
  }
  return scenario.at("segments");
}

PlayedProfile play_profile(api::Client& daemon, const Json& segments,
                           const std::function<void(const Sample&)>& on_tick) {
  if (interrupted_within({})) throw std::runtime_error("interrupted");
  const std::string controller = daemon.call("status").at("controller");
  const Json started = daemon.call("profile.run", {{"segments", segments}});
  PlayedProfile played{{controller}, started.at("run")};
  if (await_profile(daemon, started).at("controller") != controller) {
    played.mishaps.push_back(controller +
                             " did not play the profile to its end; see `motorctl events`");
  }
  score_from_log(daemon, started, on_tick, played);
  for (const std::string& mishap : played.mishaps) note(mishap);
  return played;
}

}  // namespace motord::cli
