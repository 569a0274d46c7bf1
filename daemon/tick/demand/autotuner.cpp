#include "daemon/tick/demand/autotuner.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "control/controllers/controller_table.h"

namespace motord {
namespace {

using control::Shape;

constexpr double kStepsShare = 0.35;
constexpr double kLongestDesignS = 10;
constexpr std::size_t kPidSegments = 4;

// Sweeps and sines over the speeds and a crawl for the networks, then a last few for the PID.
std::array<control::Segment, 17> trial_segments(double top_rpm, double pace_s,
                                                control::Directions directions) {
  const double first = directions == control::Directions::kReverse ? -top_rpm : top_rpm;
  const double second = directions == control::Directions::kBoth ? -top_rpm : first;
  const auto ramp = [&](double rpm, double time) {
    return control::Segment{Shape::kRamp, {rpm}, time * pace_s};
  };
  const auto sine = [&](double rpm, double swing, double cycles, double time) {
    return control::Segment{
        Shape::kSine, {rpm}, time * pace_s, swing * top_rpm, cycles / (time * pace_s)};
  };
  // Through zero if that is allowed.
  const double middle = 0.25 * (first + second);
  return {ramp(0.6 * first, 0.3),
          sine(0.6 * first, 0.3, 1, 0.8),
          ramp(first, 0.4),
          ramp(0.035 * first, 0.7),
          ramp(0.035 * first, 1.5 / pace_s),
          ramp(0.04 * second, 0.4),
          ramp(0.6 * second, 0.4),
          sine(0.6 * second, 0.06, 3, 0.6),
          ramp(second, 0.4),
          ramp(middle, 0.6),
          sine(middle, 0.45, 1, 1),
          sine(middle, 0.15, 1, 0.5),
          ramp(0.3 * first, 0.3),
          ramp(0.3 * first, 0.5),
          ramp(0.8 * first, 0.8),
          ramp(0, 0.8),
          ramp(0, 0.1)};
}

}  // namespace

Autotuner::Autotuner(const control::BenchScale& scale, SpeedLoop& loop)
    : scale_(scale), loop_(loop), excitation_(scale), trial_(scale.period_s) {}

void Autotuner::start(const control::Excitation::Limits& limits,
                      const control::EncoderReading& encoder) {
  progress_ = {.number = progress_.number + 1, .phase = AutotunePhase::kSteps};
  directions_ = limits.directions;
  before_ = loop_.tuning();
  excitation_.start(limits, encoder);
}

void Autotuner::try_design(const std::optional<control::Design>& design) {
  if (progress_.phase != AutotunePhase::kDesign) return;
  if (!design) {
    abort();
    return;
  }
  progress_.phase = AutotunePhase::kTrial;
  ticks_ = -1;
  square_errors_ = {};
  top_speed_pu_ = 0.85 * design->top_speed_pu;
  // Slow enough that accelerating takes only a part of the duty.
  const double pace_s = std::clamp(8 * top_speed_pu_ / design->model.gain_per_s, 1.0, 4.0);
  const auto segments = trial_segments(top_speed_pu_ * scale_.no_load_rpm, pace_s, directions_);
  trial_.start(segments, {});
  trial_ticks_ = control::profile_ticks(segments, scale_.period_s);
  pid_from_tick_ = control::profile_ticks(std::span(segments).first(segments.size() - kPidSegments),
                                          scale_.period_s);
  loop_.set_tuning({.model = design->model, .neuro = before_.neuro});
  pid_ = design->pid;
  loop_.begin_trial(pid_);
  loop_.select(control::kRtnnIndex);
}

void Autotuner::abort(AutotuneOutcome why) {
  if (progress_.under_way()) finish(why);
}

void Autotuner::finish(AutotuneOutcome outcome) {
  if (progress_.phase == AutotunePhase::kTrial) loop_.end_trial();
  if (outcome == AutotuneOutcome::kPassed) {
    progress_.share = 1;
  } else {
    loop_.set_tuning(before_);
  }
  progress_.phase = AutotunePhase::kNone;
  progress_.outcome = outcome;
}

std::optional<control::Demand> Autotuner::step(const control::EncoderReading& encoder,
                                               double applied_duty, std::int64_t periods) {
  if (!progress_.under_way()) return std::nullopt;
  ticks_ = ticks_ < 0 ? 0 : ticks_ + periods;
  if (progress_.phase == AutotunePhase::kTrial) return step_trial(encoder, applied_duty);
  if (progress_.phase == AutotunePhase::kSteps) {
    if (const auto duty = excitation_.step(encoder, applied_duty, periods)) {
      progress_.share = kStepsShare * excitation_.progress();
      return control::Demand{.level = *duty, .open_loop = true};
    }
    progress_.phase = AutotunePhase::kDesign;
    ticks_ = 0;
  }
  if (static_cast<double>(ticks_) * scale_.period_s > kLongestDesignS)
    finish(AutotuneOutcome::kDesignLate);
  return std::nullopt;
}

std::optional<control::Demand> Autotuner::step_trial(const control::EncoderReading& encoder,
                                                     double applied_duty) {
  constexpr double kMostErrorShare = 0.15;
  constexpr double kMostChatterPerS = 25;
  constexpr double kBackOffPerS = 2;
  constexpr double kLeastPidShare = 0.03;
  progress_.share =
      std::lerp(kStepsShare, 1.0, static_cast<double>(ticks_) / static_cast<double>(trial_ticks_));
  const bool under_pid = ticks_ > pid_from_tick_;
  if (const auto& reference = loop_.reference()) {
    square_errors_[under_pid ? 1 : 0] += control::square(reference->speed_pu - encoder.speed_pu);
  } else {
    chatter_.reset(applied_duty);
  }
  const double chatter_per_s =
      chatter_.update(loop_.model().drive_from(applied_duty, encoder.speed_pu), scale_.period_s);
  if (loop_.misbehaviour() != Misbehaviour::kNone || progress_.pid_share < kLeastPidShare) {
    finish(AutotuneOutcome::kChattered);
    return std::nullopt;
  }
  if (under_pid) {
    loop_.select(control::kPidIndex);
    // Backlash and a noisy encoder are not in the model, and both call for less gain.
    if (chatter_per_s > kMostChatterPerS) {
      progress_.pid_share *= 1 - kBackOffPerS * scale_.period_s;
      loop_.begin_trial(pid_.softened(progress_.pid_share));
    }
  }
  if (const auto demand = trial_.at(ticks_)) return demand;

  const double worst =
      std::max(square_errors_[0] / static_cast<double>(pid_from_tick_),
               square_errors_[1] / static_cast<double>(trial_ticks_ - pid_from_tick_));
  finish(std::sqrt(worst) < kMostErrorShare * top_speed_pu_ ? AutotuneOutcome::kPassed
                                                            : AutotuneOutcome::kTrackedBadly);
  return std::nullopt;
}

}  // namespace motord
