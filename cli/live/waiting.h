#pragma once

#include <chrono>
#include <functional>

#include "api/client.h"
#include "api/json.h"

namespace motord::cli {

// From the first call on, Ctrl-C, a hang-up or SIGTERM no longer kill motorctl, but make this
// return true, so that it can stop the motor first.
bool interrupted_within(std::chrono::milliseconds wait);

// Polls the status until `done` says so, and returns the last. Throws if the motor faults; Ctrl-C
// stops it and throws.
Json follow_motor(api::Client& daemon, const std::function<bool(const Json&)>& done);

}  // namespace motord::cli
