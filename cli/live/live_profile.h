#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/client.h"
#include "api/json.h"
#include "cli/output/tracking_report.h"
#include "daemon/log/sample.h"

namespace motord::cli {

// The segments of a scenario file, for a daemon to check.
Json read_segments(const std::string& path);

struct PlayedProfile {
  NamedFigures tracking;
  std::int64_t run = 0;
  std::vector<std::string> mishaps;  // They have gone to standard error too.
};

// Plays segments on the daemon's motor, waits for their end and scores them from the log. Throws if
// the motor faults or the profile is cut short; Ctrl-C stops the motor. `on_tick` gets the columns
// that are scored, with the time from the profile's start.
PlayedProfile play_profile(api::Client& daemon, const Json& segments,
                           const std::function<void(const Sample&)>& on_tick = {});

}  // namespace motord::cli
