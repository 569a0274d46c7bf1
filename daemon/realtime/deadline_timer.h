#pragma once

#include <cstdint>

#include "daemon/realtime/wake_margin.h"
#include "daemon/tick/tick.h"

namespace motord {

// The tick that is due at `now_ns`, given the deadline before. Periods that have passed whole are
// skipped and counted, and the phase is kept.
TickTime due_tick(std::int64_t previous_deadline_ns, std::int64_t now_ns, std::int64_t period_ns);

// Waits for absolute deadlines on the monotonic clock: it sleeps until just before each, then
// spins.
class DeadlineTimer {
 public:
  // It spins only while the thread stays within `spin_share` of a core.
  DeadlineTimer(std::int64_t period_ns, double spin_share);
  TickTime wait();

 private:
  std::int64_t period_ns_;
  WakeMargin margin_;
  TickTime latest_;
};

}  // namespace motord
