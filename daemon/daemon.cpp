#include "daemon/daemon.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

#include "daemon/access/api_service.h"
#include "daemon/log/log_methods.h"
#include "daemon/methods/context.h"
#include "daemon/realtime/control_thread.h"
#include "daemon/service/fatal_signals.h"
#include "daemon/service/system_notify.h"
#include "daemon/settings/setting_values.h"
#include "daemon/tuning/tuning_service.h"
#include "hw/real/real_motor.h"
#include "hw/sim/simulated_motor.h"

namespace motord {
namespace {

std::unique_ptr<SettingsStore> load_settings(const DaemonOptions& options) {
  std::optional<std::filesystem::path> file = options.config_file;
  if (!file && !options.simulated && std::filesystem::exists(kInstalledSettingsFile))
    file = kInstalledSettingsFile;
  const Json from_file = file ? read_settings_file(*file) : Json::object();
  const Json from_command_line = parse_assignments(options.assignments);
  if (!options.simulated) {
    Json written = from_file;
    written.update(from_command_line);
    require_hardware_values(written);
  }
  return std::make_unique<SettingsStore>(from_file, from_command_line);
}

std::unique_ptr<hw::Motor> open_motor(const Settings& settings, bool simulated) {
  if (simulated) return std::make_unique<hw::SimulatedMotor>(settings.sim);
  return hw::open_real_motor(settings.hardware);
}

// Only ticks that really ran feed it, so a hung control or network thread gets the daemon killed.
void keep_watchdog_fed(api::EventLoop& loop, MotorChannel& channel) {
  const auto interval = watchdog_interval();
  if (!interval) return;
  const auto ticked = std::make_shared<bool>(false);
  channel.listen([ticked](const Delivery& /*delivery*/) { *ticked = true; });
  loop.every(*interval, [ticked] {
    if (std::exchange(*ticked, false)) feed_watchdog();
  });
}

// A simulated motor can come to no harm, and often shares a busy machine.
std::int64_t longest_silence_ns(const MethodContext& context) {
  if (!context.simulated) return 35'000'000;
  return context.realtime.fifo ? 150'000'000 : 500'000'000;
}

void announce(const MethodContext& context, const ApiService& service) {
  const std::string status = fmt::format("listening on {} with {} at {:g} Hz", service.address(),
                                         context.simulated ? "a simulated motor" : "real hardware",
                                         context.settings.current().loop.rate_hz);
  fmt::print("motord {}: {}; logs are in {}\n", MOTORD_VERSION, status,
             context.state_folder.path().string());
  if (!context.realtime.complete()) {
    fmt::print("motord: running without real-time privileges, which is fine for a simulation\n");
  } else if (!context.simulated && !kernel_is_preempt_rt()) {
    fmt::print("motord: this kernel is not PREEMPT_RT, so expect late ticks\n");
  }
  fmt::print("motord: {}\n", service.dashboard_notice());
  std::fflush(stdout);
  notify_ready(status);
}

}  // namespace

void cut_drive(const DaemonOptions& options) {
  const Settings settings = load_settings(options)->current();
  // The dead daemon's guardian may hold the pins for a moment more.
  for (int tries_left = 20;; --tries_left) {
    try {
      open_motor(settings, options.simulated);
      return;
    } catch (const std::runtime_error&) {
      if (tries_left == 0) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
}

void run_daemon(const DaemonOptions& options) {
  use_small_stacks();
  const std::unique_ptr<SettingsStore> store = load_settings(options);
  const Settings& settings = store->current();
  const StateFolder folder(options.state_folder.value_or(
      options.simulated ? default_sim_state_folder(settings.port) : "/var/lib/motord"));
  const auto unusable =
      folder.load(kSavedSettingsFile, [&](const Json& saved) { store->restore(saved); });

  const std::unique_ptr<hw::Motor> motor = open_motor(settings, options.simulated);
  Guardian guardian(*motor, {.priority = settings.loop.priority + 1,
                             .command_line = options.command_line,
                             .in_child = [&] { folder.disown_lock(); }});
  const CutOnFatalSignal cut_on_fatal_signal(*motor);

  api::EventLoop loop;
  Recorder recorder({.state_dir = folder.path(),
                     .max_bytes = std::llround(settings.log_max_mib * 1024 * 1024),
                     .on_event = write_to_journal});
  if (unusable) recorder.add_event({"warning", "settings_set_aside", *unusable});
  // A second or more of reports, for when the network thread is kept from running.
  ControlLink link(std::max<std::size_t>(static_cast<std::size_t>(settings.loop.rate_hz), 4096));
  MotorChannel channel(loop, link);
  Historian historian(recorder, *store, *motor);
  channel.listen([&](const Delivery& delivery) { historian.take(delivery); });
  keep_watchdog_fed(loop, channel);
  Worker worker;

  auto control = std::make_unique<ControlThread>(settings, *motor, link, guardian);
  if (!options.simulated && !control->grant().complete())
    throw std::runtime_error(control->grant().remedy());

  MethodContext context{loop,   channel, *store,           recorder,         historian,
                        folder, worker,  control->grant(), options.simulated};
  TuningService tuning(context, control->autotune_recording());
  context.tuning = &tuning;
  api::Dispatcher dispatcher;
  add_status_method(dispatcher, context);
  add_motion_methods(dispatcher, context);
  add_reservation_methods(dispatcher, context);
  add_config_methods(dispatcher, context);
  add_tuning_methods(dispatcher, context);
  add_telemetry_methods(dispatcher, context);
  add_log_methods(dispatcher, recorder);
  add_discover_method(dispatcher);
  ApiService service(dispatcher, context);

  loop.on_signals({SIGINT, SIGTERM, SIGHUP}, [&](int /*signal*/) {
    notify_stopping();
    channel.stop();
    channel.when_settled([&](bool /*settled*/) {
      tuning.store_if_changed();
      channel.when_settled([&](bool /*settled*/) { loop.stop(); });
    });
  });
  control->start(longest_silence_ns(context));
  // So that the first status already shows a tick.
  channel.stop();
  channel.when_settled([&](bool /*settled*/) { announce(context, service); });
  loop.run();
  channel.drain();
  control.reset();
  worker.finish();
}

}  // namespace motord
