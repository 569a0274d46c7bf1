#include "daemon/realtime/control_thread.h"

#include <sys/prctl.h>

#include <cmath>
#include <csignal>

#include "daemon/realtime/control_loop.h"
#include "daemon/realtime/deadline_timer.h"
#include "daemon/realtime/monotonic_clock.h"
#include "daemon/tick/denormals.h"

namespace motord {

ControlThread::ControlThread(const Settings& settings, hw::Motor& motor, ControlLink& link,
                             Guardian& guardian)
    : motor_(motor),
      guardian_(guardian),
      loop_(std::make_unique<ControlLoop>(tick_config(settings), motor, link)),
      period_ns_(std::llround(bench_scale(settings).period_s * 1e9)),
      spin_share_(settings.loop.spin_share),
      thread_([this] { run(); }) {
  try {
    grant_ = make_realtime(thread_.native_handle(), settings.loop);
  } catch (...) {
    end();
    throw;
  }
}

ControlThread::~ControlThread() { end(); }

const control::StepRecording& ControlThread::autotune_recording() const {
  return loop_->tick().autotune_recording();
}

void ControlThread::start(std::int64_t longest_silence_ns) {
  longest_silence_ns_ = longest_silence_ns;
  phase_ = Phase::kRunning;
  phase_.notify_one();
}

void ControlThread::end() {
  // First, so that it happens even if the thread hangs.
  motor_.cut_from_anywhere();
  phase_ = Phase::kEnding;
  phase_.notify_one();
  thread_.join();
}

void ControlThread::run() {
  ::prctl(PR_SET_NAME, "motord-control");
  // Without real-time scheduling, the kernel would otherwise add 50 µs to every sleep.
  ::prctl(PR_SET_TIMERSLACK, 1);
  sigset_t for_other_threads;
  sigemptyset(&for_other_threads);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&for_other_threads, signal);
  pthread_sigmask(SIG_BLOCK, &for_other_threads, nullptr);
  flush_denormals_to_zero();
  phase_.wait(Phase::kWaiting);

  guardian_.arm(longest_silence_ns_);
  // An ordinary thread that spins uses up its fair share, and misses more ticks for it.
  DeadlineTimer timer(period_ns_, grant_.fifo ? spin_share_ : 0);
  while (phase_.load(std::memory_order_relaxed) == Phase::kRunning) {
    TickTime time = timer.wait();
    time.realtime = grant_.fifo;
    // Any tick may start the motor, so until it is over the guardian assumes that it has.
    const Fault alarm = guardian_.check(time.now_ns);
    guardian_.report_drive(true);
    const State state = loop_->run_tick(time, alarm);
    guardian_.report_drive(state == State::kRunning || state == State::kTuning);
    loop_->deliver(static_cast<double>(monotonic_ns() - time.now_ns) * 1e-3);
  }
}

}  // namespace motord
