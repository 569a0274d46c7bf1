#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "control/reference/profile.h"
#include "control/tuning/tuning.h"
#include "daemon/tick/tick_config.h"

namespace motord {

// What the tick can be told. The sender validates a command and owns it; the tick only copies from
// it, so that the control thread neither allocates nor frees.
namespace command {

struct Hold {
  control::Demand demand;
  std::optional<double> timeout_s;
};
struct MoveTo {
  double position_rev = 0;
  double max_rpm = 0;
  std::optional<double> timeout_s;
};
struct Renew {};
struct SetTimeout {
  std::optional<double> timeout_s;  // A held duty keeps its timeout if this is empty.
};
struct RunProfile {
  std::vector<control::Segment> segments;
  std::optional<double> timeout_s;
};
struct StartAutotune {
  control::Directions directions = control::Directions::kBoth;
  double max_speed_pu = 1;
  std::optional<double> timeout_s;
};
struct TryDesign {
  std::optional<control::Design> design;  // Empty if the steps were refused.
};
struct SetTuning {
  control::Tuning tuning;
};
struct GetTuning {
  std::shared_ptr<control::Tuning> into;
};
struct Stop {};
struct ClearFault {};
struct Configure {
  LiveConfig live;
  std::optional<std::size_t> controller;
};

}  // namespace command

using Command = std::variant<command::Hold, command::MoveTo, command::Renew, command::SetTimeout,
                             command::RunProfile, command::StartAutotune, command::TryDesign,
                             command::SetTuning, command::GetTuning, command::Stop,
                             command::ClearFault, command::Configure>;

inline bool moves_motor(const Command& command) {
  return std::holds_alternative<command::Hold>(command) ||
         std::holds_alternative<command::MoveTo>(command) ||
         std::holds_alternative<command::RunProfile>(command) ||
         std::holds_alternative<command::StartAutotune>(command);
}

}  // namespace motord
