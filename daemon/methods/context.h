#pragma once

#include <functional>
#include <optional>

#include "api/rpc/dispatcher.h"
#include "daemon/log/recorder.h"
#include "daemon/methods/reservation.h"
#include "daemon/realtime/realtime_setup.h"
#include "daemon/service/historian.h"
#include "daemon/service/motor_channel.h"
#include "daemon/service/state_folder.h"
#include "daemon/service/worker.h"
#include "daemon/settings/settings_store.h"

namespace motord {

class TuningService;

// What the API's methods work with. They all run on the network thread.
struct MethodContext {
  api::EventLoop& loop;
  MotorChannel& channel;
  SettingsStore& settings;
  Recorder& recorder;
  Historian& historian;
  const StateFolder& state_folder;
  Worker& worker;
  RealtimeGrant realtime;
  bool simulated = false;
  TuningService* tuning = nullptr;
  mutable Reservation reservation;
  mutable std::uint64_t commanding_session = 0;  // Whose command the motor follows.

  using Handler = void (*)(const MethodContext&, const api::Call&);
  // For a method that another client's reservation forbids, and for one that it does not.
  [[nodiscard]] auto bind(Handler method) const {
    return [this, method](const api::Call& call) {
      reservation.require_free_for(call.session());
      method(*this, call);
    };
  }
  [[nodiscard]] auto bind_for_anyone(Handler method) const {
    return [this, method](const api::Call& call) { method(*this, call); };
  }
  // Runs `then` once the control thread has applied all that was sent. What it throws answers the
  // call.
  void when_settled(const api::Call& call, std::function<void()> then) const;
  // Runs `job` on the worker, and answers the call with what it returns or throws.
  void answer_from_worker(const api::Call& call, std::function<Json()> job) const;
  // Runs `then` unless an autotune is under way.
  void when_not_tuning(const api::Call& call, std::function<void()> then) const;
  // The same, and unless the motor is in a fault or the call has expired.
  void when_able_to_move(const api::Call& call, std::function<void()> start) const;
  // Applies checked values whole, or throws and applies none.
  void change_settings(const Json& changes) const;
};

// The `timeout_s` parameter of a method that moves the motor.
api::Field timeout_field(const char* help);
api::Field expiry_field();
std::optional<double> timeout_of(const api::Call& call);

void add_status_method(api::Dispatcher& dispatcher, const MethodContext& context);
void add_discover_method(api::Dispatcher& dispatcher);
void add_motion_methods(api::Dispatcher& dispatcher, const MethodContext& context);
void add_reservation_methods(api::Dispatcher& dispatcher, const MethodContext& context);
void add_tuning_methods(api::Dispatcher& dispatcher, const MethodContext& context);
void add_telemetry_methods(api::Dispatcher& dispatcher, const MethodContext& context);
void add_config_methods(api::Dispatcher& dispatcher, const MethodContext& context);

}  // namespace motord
