#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "control/encoder/quadrature_decoder.h"
#include "daemon/log/sample.h"
#include "daemon/safety/fault.h"

namespace motord {

enum class State : std::uint8_t { kIdle, kRunning, kTuning, kFault };

constexpr std::string_view state_name(State state) {
  constexpr std::array<std::string_view, 4> kNames{"idle", "running", "tuning", "fault"};
  return kNames[static_cast<std::size_t>(state)];
}

// Things that a tick did by itself, for the event log.
enum Notice : std::uint8_t {
  kTimeoutLapsed = 1U << 0U,
  kProfileEnded = 1U << 1U,
  kPidTookOverFromChatter = 1U << 2U,
  kPidTookOverFromDivergence = 1U << 3U,
};

// Of the latest profile.
struct ProfileProgress {
  std::int64_t number = 0;  // Counts profiles from 1.
  std::int64_t ticks = 0;   // Played so far.
  bool playing = false;
  bool finished = false;  // It was played to its end.
};

enum class AutotunePhase : std::uint8_t { kNone, kSteps, kDesign, kTrial };
enum class AutotuneOutcome : std::uint8_t {
  kPassed,
  kAborted,
  kTimedOut,
  kDesignLate,
  kChattered,
  kTrackedBadly
};

// Of the latest autotune.
struct AutotuneProgress {
  std::int64_t number = 0;  // Counts autotunes from 1.
  AutotunePhase phase = AutotunePhase::kNone;
  AutotuneOutcome outcome = AutotuneOutcome::kAborted;  // Once it has ended.
  double share = 0;
  double pid_share = 1;  // Of the designed gains, as the trial left them.

  [[nodiscard]] bool under_way() const { return phase != AutotunePhase::kNone; }
};

// All that one tick has to say.
struct Report {
  Sample sample;
  std::int64_t run = 0;           // Counts runs from 1; 0 between them.
  std::int64_t missed_ticks = 0;  // Since the daemon started.
  // Lateness against the first deadline that this tick stands for, missed ones included.
  double worst_late_us = 0;
  std::int64_t count = 0;
  control::EdgeCounts edges;
  double heat = 0;
  std::optional<double> target_rev;  // Under position control.
  bool on_target = false;
  bool holds_duty = false;
  AutotuneProgress autotune;
  ProfileProgress profile;
  double profile_start_s = 0;  // In its run.
  std::uint32_t fault_count = 0;
  State state = State::kIdle;
  Fault fault = Fault::kNone;
  Fault standing_cause = Fault::kNone;  // What would keep a fault from being cleared.
  std::uint8_t controller = 0;
  std::uint8_t notices = 0;
  bool limited = false;
};

}  // namespace motord
