#pragma once

#include "api/client.h"
#include "cli/simulation.h"
#include "control/analysis/frequency_response.h"

namespace motord::cli {

// Both measure the response from duty to rpm by a chirp in open loop.
control::Bode sweep_live(api::Client& daemon, const Settings& settings);
control::Bode sweep_simulated(const SimulationOptions& options, const Settings& settings);

}  // namespace motord::cli
