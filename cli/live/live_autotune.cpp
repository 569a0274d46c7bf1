#include "cli/live/live_autotune.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/live/waiting.h"
#include "cli/output/terminal.h"

namespace motord::cli {

Json run_autotune(api::Client& daemon, const std::string& direction) {
  if (interrupted_within({})) throw std::runtime_error("interrupted");
  constexpr double kTimeoutS = 2;
  const Json number =
      daemon.call("autotune.run", {{"direction", direction}, {"timeout_s", kTimeoutS}})
          .at("number");
  const Json last = follow_motor(daemon, [&](const Json& status) {
    const Json& autotune = status.at("autotune");
    if (autotune.at("number") != number)
      throw std::runtime_error("another autotune took this one's place");
    if (autotune.at("state") == "failed") {
      throw std::runtime_error("the autotune failed, and the earlier tuning stays: " +
                               autotune.at("reason").get<std::string>());
    }
    daemon.call("timeout.renew");
    show_progress(fmt::format("autotune {:3.0f}%: {}", 100 * autotune.at("progress").get<double>(),
                              autotune.at("state").get<std::string>()));
    return autotune.at("state") == "done";
  });
  return last.at("autotune").at("result");
}

}  // namespace motord::cli
