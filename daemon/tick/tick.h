#pragma once

#include <cstdint>
#include <optional>

#include "control/encoder/encoder.h"
#include "control/position/position_loop.h"
#include "daemon/safety/current_guard.h"
#include "daemon/safety/supervisor.h"
#include "daemon/tick/command.h"
#include "daemon/tick/demand/autotuner.h"
#include "daemon/tick/demand/command_timeout.h"
#include "daemon/tick/demand/demand_source.h"
#include "daemon/tick/report.h"
#include "daemon/tick/run_clock.h"
#include "daemon/tick/speed_loop.h"
#include "daemon/tick/tick_config.h"
#include "hw/motor.h"

namespace motord {

struct TickTime {
  std::int64_t deadline_ns = 0;
  std::int64_t now_ns = 0;
  std::int64_t periods = 1;  // Since the tick before.
  // Only a simulation runs without real-time priority, and then a busy machine is no fault.
  bool realtime = true;
};

// edges → decode → estimate → supervise → reference → controller → drive → sample
//
// The daemon runs this in real time, and simulations and tests in virtual time. Once constructed
// it neither allocates nor reads a clock.
class Tick {
 public:
  Tick(const TickConfig& config, hw::Motor& motor);

  // Takes effect in the next run.
  void apply(const Command& command);
  // `alarm` is a fault that only the caller can see, for as long as its cause stands.
  const Report& run(const TickTime& time, Fault alarm = Fault::kNone);

  // Another thread may read it while the autotune waits for its design.
  [[nodiscard]] const control::StepRecording& autotune_recording() const {
    return autotuner_.recording();
  }

 private:
  void handle(const command::Hold& hold);
  void handle(const command::MoveTo& move);
  void handle(const command::Renew& renew);
  void handle(const command::SetTimeout& set);
  void handle(const command::RunProfile& profile);
  void handle(const command::StartAutotune& start);
  void handle(const command::TryDesign& attempt);
  void handle(const command::SetTuning& set);
  void handle(const command::GetTuning& get);
  void handle(const command::Stop& stop);
  void handle(const command::ClearFault& clear);
  void handle(const command::Configure& configure);

  [[nodiscard]] bool active() const;
  [[nodiscard]] SpeedLoop::Past past(const TickTime& time) const;
  [[nodiscard]] double elapsed_s(const TickTime& time) const;
  [[nodiscard]] double back_emf_speed_pu(double previous_speed_pu) const;
  Fault read_edges(const TickTime& time);
  void supervise(const TickTime& time, Fault alarm);
  std::optional<control::Demand> next_demand(const TickTime& time);
  void control(const TickTime& time, const std::optional<control::Demand>& demand);
  void drive(const TickTime& time);
  void trip(Fault fault);
  void fill_sample(const TickTime& time);

  TickConfig config_;
  hw::Motor& motor_;
  control::Encoder encoder_;
  SpeedLoop loop_;
  DemandSource demands_;
  CommandTimeout timeout_;
  control::PositionLoop position_;
  Autotuner autotuner_;
  Supervisor supervisor_;
  CurrentGuard current_;
  RunClock run_clock_;

  control::EncoderReading reading_;
  double back_emf_speed_pu_ = 0;
  control::DutyRange range_;
  control::ControlOutput output_;
  hw::Drive drive_;
  control::Tuning sound_tuning_;  // From before the drive came on.
  bool driving_ = false;
  bool drive_refused_ = false;
  double setpoint_rpm_ = 0;
  Report report_;
};

}  // namespace motord
