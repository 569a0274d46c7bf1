#include "daemon/safety/motion_check.h"

#include <algorithm>
#include <cmath>

namespace motord {

void MotionCheck::reset(const control::EncoderReading& encoder) {
  mark_progress(encoder);
  checkpoint_count_ = 0;
  opposed_sign_ = 0;
}

void MotionCheck::mark_progress(const control::EncoderReading& encoder) {
  lowest_count_ = highest_count_ = encoder.count;
  edges_at_progress_ = encoder.counts;
  stalled_s_ = counted_s_ = 0;
}

[[gnu::flatten]] Fault MotionCheck::update(const SafetyConfig& config, const Effort& effort,
                                           const control::EncoderReading& encoder, double dt_s) {
  constexpr double kCrawlPu = 0.1;
  constexpr double kFaintDuty = 0.05;
  // At a crawl the controller may need a while to find the duty that breaks the shaft away.
  const bool crawl =
      effort.probing || (effort.reference_pu && std::abs(*effort.reference_pu) < kCrawlPu);
  const bool pushing = effort.limited || std::abs(effort.duty) >=
                                             (crawl ? config.breakaway_duty : config.turning_duty);

  // A controller that holds back a falling load also drives against the motion, but on its
  // reference.
  const bool astray = effort.reference_pu
                          ? effort.limited || (pushing && *effort.reference_pu * effort.duty > 0)
                          : std::abs(effort.duty) >= kFaintDuty;
  const int drive_sign = effort.duty > 0 ? 1 : -1;
  const bool opposed = astray && encoder.speed_pu * drive_sign < 0;
  const Fault direction = check_direction(opposed ? drive_sign : 0, encoder.count, dt_s);
  return direction != Fault::kNone ? direction : check_progress(pushing, encoder, dt_s);
}

Fault MotionCheck::check_progress(bool pushing, const control::EncoderReading& encoder,
                                  double dt_s) {
  constexpr double kLongestStallS = 0.45;
  // One live line, or a rocking shaft, moves the count to and fro by less.
  constexpr std::int64_t kProgressCounts = 3;
  lowest_count_ = std::min(lowest_count_, encoder.count);
  highest_count_ = std::max(highest_count_, encoder.count);
  if (highest_count_ - lowest_count_ >= kProgressCounts) mark_progress(encoder);

  stalled_s_ = std::max(stalled_s_ + (pushing ? dt_s : -dt_s), 0.0);
  const std::int64_t on_a = encoder.counts.on_a - edges_at_progress_.on_a;
  const std::int64_t on_b = encoder.counts.on_b - edges_at_progress_.on_b;
  const std::int64_t lone_edges = std::min(on_a, on_b) <= 2 ? std::max(on_a, on_b) : 0;
  if (stalled_s_ >= kLongestStallS)
    return lone_edges >= 12 ? Fault::kEncoderLineDead : Fault::kNoMotion;

  // At any duty, no shaft rocks on one edge as fast as this.
  constexpr std::int64_t kSpinningEdges = 100;
  counted_s_ += dt_s;
  if (counted_s_ > kLongestStallS && stalled_s_ == 0) {
    if (lone_edges >= kSpinningEdges) return Fault::kEncoderLineDead;
    edges_at_progress_ = encoder.counts;
    counted_s_ = 0;
  }
  return Fault::kNone;
}

// A flywheel turns against the drive too, for as long as it likes, but it slows.
Fault MotionCheck::check_direction(int opposed_sign, std::int64_t count, double dt_s) {
  constexpr double kCheckpointS = 0.05;
  if (opposed_sign != opposed_sign_) checkpoint_count_ = 0;
  opposed_sign_ = opposed_sign;
  if (opposed_sign == 0) return Fault::kNone;

  since_checkpoint_s_ += dt_s;
  if (checkpoint_count_ > 0 && since_checkpoint_s_ < kCheckpointS - 1e-9) return Fault::kNone;
  // Travel compares only over equal times, so take out what a late tick added.
  const double late = checkpoint_count_ > 0 ? 1 - kCheckpointS / since_checkpoint_s_ : 0;
  since_checkpoint_s_ = checkpoint_count_ > 0 ? since_checkpoint_s_ - kCheckpointS : 0;
  count -= std::llround(late * static_cast<double>(count - checkpoints_[0]));
  std::shift_right(checkpoints_.begin(), checkpoints_.end(), 1);
  checkpoints_[0] = count;
  checkpoint_count_ = std::min(checkpoint_count_ + 1, kCheckpoints);
  if (checkpoint_count_ < kCheckpoints) return Fault::kNone;

  const std::int64_t middle = checkpoints_[kCheckpoints / 2];
  const std::int64_t earlier = (checkpoints_.back() - middle) * opposed_sign;
  const std::int64_t later = (middle - checkpoints_.front()) * opposed_sign;
  return later >= 4 && later >= earlier ? Fault::kEncoderReversed : Fault::kNone;
}

}  // namespace motord
