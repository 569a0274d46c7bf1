#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "api/rpc/dispatcher.h"
#include "daemon/log/recorder.h"
#include "daemon/realtime/control_link.h"
#include "daemon/settings/settings_store.h"
#include "hw/motor.h"

namespace motord {

// Turns the control thread's reports, and users' commands, into the log's runs and events.
class Historian {
 public:
  Historian(Recorder& recorder, const SettingsStore& settings, const hw::Motor& motor)
      : recorder_(recorder), settings_(settings), motor_(motor) {}

  void take(const Delivery& delivery);
  // A repeat of the command before, such as a renewed timeout, is not an event. Nor is what exceeds
  // about one a second, which is counted in the next.
  void note_command(const api::Call& call, const char* method);
  // A fault's message and remedy, with what the hardware said.
  [[nodiscard]] std::string explain(Fault fault) const;

 private:
  void note_events(const Report& report);

  Recorder& recorder_;
  const SettingsStore& settings_;
  const hw::Motor& motor_;
  std::int64_t run_ = 0;
  std::uint32_t fault_count_ = 0;
  State state_ = State::kIdle;

  std::string last_command_;
  double command_allowance_ = 0;
  std::chrono::steady_clock::time_point last_command_time_;
  std::int64_t unlogged_commands_ = 0;
};

}  // namespace motord
