#pragma once

#include <string>

#include "api/client.h"
#include "api/json.h"

namespace motord::cli {

// Runs an autotune on the daemon's motor, showing its progress, and returns its result. Throws with
// the reason if it fails; Ctrl-C aborts it, and so does its timeout if this process dies.
Json run_autotune(api::Client& daemon, const std::string& direction);

}  // namespace motord::cli
