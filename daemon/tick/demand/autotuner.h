#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "control/controllers/chatter_meter.h"
#include "control/reference/profile.h"
#include "control/tuning/excitation.h"
#include "control/tuning/tuning.h"
#include "daemon/tick/report.h"
#include "daemon/tick/speed_loop.h"

namespace motord {

// The control thread's part of an autotune: open-loop steps; a pause while another thread designs
// from them; then a closed-loop trial, which also trains the networks. Every phase has its own
// deadline, and unless the trial passes, the tuning from before comes back.
class Autotuner {
 public:
  Autotuner(const control::BenchScale& scale, SpeedLoop& loop);

  void start(const control::Excitation::Limits& limits, const control::EncoderReading& encoder);
  void try_design(const std::optional<control::Design>& design);
  // Does nothing if no autotune is under way.
  void abort(AutotuneOutcome why = AutotuneOutcome::kAborted);

  // Empty when the drive should be off: while waiting for the design, and after the end.
  std::optional<control::Demand> step(const control::EncoderReading& encoder, double applied_duty,
                                      std::int64_t periods);

  [[nodiscard]] const AutotuneProgress& progress() const { return progress_; }
  // Stays as it is until the next start.
  [[nodiscard]] const control::StepRecording& recording() const { return excitation_.recording(); }

 private:
  std::optional<control::Demand> step_trial(const control::EncoderReading& encoder,
                                            double applied_duty);
  void finish(AutotuneOutcome outcome);

  control::BenchScale scale_;
  SpeedLoop& loop_;
  control::Excitation excitation_;
  control::ProfilePlayer trial_;
  control::Directions directions_ = control::Directions::kBoth;
  AutotuneProgress progress_;
  std::int64_t ticks_ = 0;  // In this phase.
  std::int64_t pid_from_tick_ = 0;
  std::int64_t trial_ticks_ = 0;
  double top_speed_pu_ = 0;
  std::array<double, 2> square_errors_{};  // Under rtnn, and under pid.
  control::ChatterMeter chatter_;
  control::PidGains pid_;
  control::Tuning before_;
};

}  // namespace motord
