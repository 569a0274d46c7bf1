#include "daemon/realtime/deadline_timer.h"

#include <algorithm>
#include <cmath>

#include "daemon/realtime/monotonic_clock.h"

namespace motord {

TickTime due_tick(std::int64_t previous_deadline_ns, std::int64_t now_ns, std::int64_t period_ns) {
  const std::int64_t periods =
      std::max<std::int64_t>((now_ns - previous_deadline_ns) / period_ns, 1);
  return {previous_deadline_ns + periods * period_ns, now_ns, periods};
}

DeadlineTimer::DeadlineTimer(std::int64_t period_ns, double spin_share)
    : period_ns_(period_ns), margin_(std::llround(spin_share * static_cast<double>(period_ns))) {
  latest_.deadline_ns = latest_.now_ns = monotonic_ns();
}

TickTime DeadlineTimer::wait() {
  const std::int64_t done_ns = monotonic_ns();
  const std::int64_t deadline_ns = latest_.deadline_ns + period_ns_;
  const std::int64_t alarm_ns = deadline_ns - margin_.ns();
  sleep_until(alarm_ns);
  std::int64_t now_ns = monotonic_ns();
  margin_.learn(now_ns - std::max(alarm_ns, done_ns), done_ns - latest_.now_ns);
  // The encoder's interrupt threads outrank this one, so they run through the spin.
  while (now_ns < deadline_ns) now_ns = monotonic_ns();
  latest_ = due_tick(latest_.deadline_ns, now_ns, period_ns_);
  return latest_;
}

}  // namespace motord
