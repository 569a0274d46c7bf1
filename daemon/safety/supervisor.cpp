#include "daemon/safety/supervisor.h"

#include <cmath>
#include <utility>

namespace motord {

bool Supervisor::SustainedShare::exceeds(double share, std::int64_t bad, std::int64_t good,
                                         double dt_s) {
  constexpr double kWindowS = 0.2;
  // A few could be chance.
  constexpr std::int64_t kFewestBad = 5;
  bad_ += bad;
  good_ += good;
  window_s_ += dt_s;
  if (window_s_ < kWindowS) return false;
  const bool exceeded =
      bad_ >= kFewestBad && static_cast<double>(bad_) > share * static_cast<double>(bad_ + good_);
  bad_ = good_ = 0;
  window_s_ = 0;
  return std::exchange(exceeded_, exceeded) && exceeded;
}

void Supervisor::reset(const control::EncoderReading& encoder) {
  *this = {};
  motion_.reset(encoder);
  edges_ = encoder.counts;
}

[[gnu::flatten]] Fault Supervisor::update(const SafetyConfig& config, const Evidence& evidence) {
  // Longer than any burst of noise on the lines.
  constexpr double kOverspeedS = 0.02;
  constexpr double kMostLostShare = 0.05;
  constexpr double kMostMissedShare = 0.25;
  const control::EncoderReading& encoder = evidence.encoder;
  const control::EdgeCounts before = std::exchange(edges_, encoder.counts);

  overspeed_s_ =
      std::abs(encoder.speed_pu) > config.overspeed_pu ? overspeed_s_ + evidence.dt_s : 0;
  if (overspeed_s_ >= kOverspeedS) return Fault::kOverspeed;
  if (evidence.heat >= 1) return Fault::kOverheat;
  if (lost_edges_.exceeds(kMostLostShare, edges_.lost - before.lost,
                          edges_.on_a - before.on_a + edges_.on_b - before.on_b, evidence.dt_s)) {
    return Fault::kEdgeLoss;
  }
  if (missed_ticks_.exceeds(kMostMissedShare, evidence.missed_ticks, 1, evidence.dt_s)) {
    return Fault::kOverrun;
  }
  return motion_.update(config, evidence.effort, encoder, evidence.dt_s);
}

}  // namespace motord
