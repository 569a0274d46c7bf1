#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>

#include "daemon/realtime/control_link.h"
#include "daemon/realtime/realtime_setup.h"
#include "daemon/safety/guardian.h"
#include "daemon/settings/settings.h"
#include "hw/motor.h"

namespace motord {

class ControlLoop;

// The real-time thread. It is made waiting, so that the caller can look at what the system granted
// before any tick runs. Its destructor leaves the drive cut.
class ControlThread {
 public:
  ControlThread(const Settings& settings, hw::Motor& motor, ControlLink& link, Guardian& guardian);
  ControlThread(const ControlThread&) = delete;
  ControlThread& operator=(const ControlThread&) = delete;
  ~ControlThread();

  [[nodiscard]] const RealtimeGrant& grant() const { return grant_; }
  [[nodiscard]] const control::StepRecording& autotune_recording() const;
  // The guardian cuts the drive if the ticks stop for this long.
  void start(std::int64_t longest_silence_ns);

 private:
  enum class Phase : int { kWaiting, kRunning, kEnding };
  void run();
  void end();

  hw::Motor& motor_;
  Guardian& guardian_;
  std::unique_ptr<ControlLoop> loop_;
  std::int64_t period_ns_;
  double spin_share_;
  std::int64_t longest_silence_ns_ = 0;
  RealtimeGrant grant_;
  std::atomic<Phase> phase_ = Phase::kWaiting;
  std::thread thread_;
};

}  // namespace motord
