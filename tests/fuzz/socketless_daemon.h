#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

#include "daemon/log/log_methods.h"
#include "daemon/methods/context.h"
#include "daemon/realtime/control_loop.h"
#include "daemon/realtime/monotonic_clock.h"
#include "daemon/tuning/tuning_service.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {

// The daemon's real methods and tick on one thread. Only the log outlives it.
struct SocketlessDaemon {
  SocketlessDaemon() {
    context.tuning = &tuning;
    channel.listen([this](const Delivery& delivery) {
      require_sound(delivery.report, settings.at_start());
      historian.take(delivery);
    });
    add_status_method(dispatcher, context);
    add_motion_methods(dispatcher, context);
    add_reservation_methods(dispatcher, context);
    add_config_methods(dispatcher, context);
    add_tuning_methods(dispatcher, context);
    add_telemetry_methods(dispatcher, context);
    add_log_methods(dispatcher, recorder());
    add_discover_method(dispatcher);
    loop.every(std::chrono::microseconds(250), [this] { run_tick(); });
    run_tick();
  }
  ~SocketlessDaemon() {
    worker.finish();
    recorder().end_run();
  }

  void run_tick() {
    now_ns += 1'000'000;
    control->run_tick({now_ns, now_ns}, Fault::kNone);
    control->deliver(0);
    channel.drain();
  }

  // Long enough for a summary, and with a gap.
  static void record_a_run() {
    recorder().begin_run({});
    for (int tick = 0; tick < 300; ++tick) {
      if (tick == 200) recorder().note_dropped(100);
      if (tick < 100 || tick >= 200) recorder().append({.tick = tick, .duty = tick / 300.0});
    }
    recorder().end_run();
  }

  static Recorder& recorder() {
    std::filesystem::create_directory("log");
    static Recorder shared({.state_dir = "log", .max_bytes = kMinLogBytes});
    return shared;
  }

  static std::filesystem::path emptied(const std::filesystem::path& path) {
    std::filesystem::remove_all(path);
    return path;
  }

  std::int64_t now_ns = monotonic_ns() + 86'400'000'000'000;  // So that no report is ever stale.
  SettingsStore settings{Json::object(), Json::object()};
  StateFolder folder{emptied("state")};
  ScriptedMotor motor;
  api::EventLoop loop;
  ControlLink link{16};
  MotorChannel channel{loop, link};
  Historian historian{recorder(), settings, motor};
  Worker worker;
  std::unique_ptr<ControlLoop> control =
      std::make_unique<ControlLoop>(tick_config(settings.current()), motor, link);
  MethodContext context{loop, channel, settings, recorder(), historian, folder, worker, {}, true};
  TuningService tuning{context, control->tick().autotune_recording()};
  api::Dispatcher dispatcher;
};

}  // namespace motord::fuzz
