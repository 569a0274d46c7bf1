#include "cli/live/waiting.h"

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/invocation.h"

namespace motord::cli {

bool interrupted_within(std::chrono::milliseconds wait) {
  static bool interrupted = false;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const timespec timeout{.tv_sec = wait.count() / 1000, .tv_nsec = wait.count() % 1000 * 1'000'000};
  interrupted = interrupted || ::sigtimedwait(&signals, nullptr, &timeout) > 0;
  return interrupted;
}

Json follow_motor(api::Client& daemon, const std::function<bool(const Json&)>& done) {
  while (!interrupted_within(std::chrono::milliseconds(50))) {
    Json status = daemon.call("status");
    Invocation::require_no_fault(status);
    if (done(status)) return status;
  }
  daemon.call("stop");
  throw std::runtime_error("interrupted; the motor is stopped");
}

}  // namespace motord::cli
