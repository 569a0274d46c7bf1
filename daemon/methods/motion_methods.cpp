#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/optional_json.h"
#include "daemon/methods/context.h"
#include "daemon/service/error_codes.h"
#include "daemon/simulation/scenario.h"

namespace motord {
namespace {

constexpr double kDefaultDutyTimeoutS = 2;

void start_holding(const MethodContext& context, const api::Call& call, const char* method,
                   command::Hold hold) {
  context.when_able_to_move(call, [&context, call, method, hold] {
    context.channel.send({.command = hold});
    context.historian.note_command(call, method);
    // Member by member, which allocates half as often as a list in braces.
    Json result;
    result["state"] = "running";
    result["timeout_s"] = json_or_null(hold.timeout_s);
    result[hold.demand.open_loop ? "duty" : "setpoint_rpm"] = hold.demand.level;
    // Answer without waiting for the tick, unless a client is outrunning it.
    if (context.channel.unapplied_orders() < ControlLink::kMostOrders / 4) {
      call.reply(std::move(result));
    } else {
      context.when_settled(call, [call, result] { call.reply(result); });
    }
  });
}

api::Field setpoint_field(const Settings& settings) {
  return {.name = "rpm",
          .help = "Speed at the output, within safety.max_setpoint_rpm",
          .required = true,
          .min = -settings.max_setpoint_rpm,
          .max = settings.max_setpoint_rpm};
}

void set_speed(const MethodContext& context, const api::Call& call) {
  const Json& params = call.params();
  api::check_value(setpoint_field(context.settings.current()), params.at("rpm"));
  start_holding(context, call, "speed.set",
                {.demand = {.level = params.at("rpm")}, .timeout_s = timeout_of(call)});
}

void set_duty(const MethodContext& context, const api::Call& call) {
  start_holding(context, call, "duty.set",
                {.demand = {.level = call.params().at("duty"), .open_loop = true},
                 .timeout_s = timeout_of(call).value_or(kDefaultDutyTimeoutS)});
}

void set_position(const MethodContext& context, const api::Call& call) {
  const Settings& settings = context.settings.current();
  // The outer loop may add a tenth.
  const double fastest_rpm = std::min(settings.max_setpoint_rpm, settings.overspeed_rpm) / 1.2;
  const Json max_rpm =
      call.params().value("max_rpm", Json(std::min(settings.no_load_rpm / 2, fastest_rpm)));
  api::check_value({.name = "max_rpm", .min = 1e-3, .max = fastest_rpm}, max_rpm);
  const command::MoveTo move{call.params().at("rev"), max_rpm, timeout_of(call)};
  context.when_able_to_move(call, [&context, call, move] {
    context.channel.send({.command = move});
    context.historian.note_command(call, "position.set");
    context.when_settled(call, [&context, call] {
      const Report& report = context.channel.latest();
      call.reply(
          {{"state", state_name(report.state)}, {"target_rev", json_or_null(report.target_rev)}});
    });
  });
}

// Sends a change of timeout if the motor's command is the caller's, and tells whether it took.
// `then` runs only if it did.
void change_own_timeout(
    const MethodContext& context, const api::Call& call, const Command& change,
    std::function<void()> then = [] {}) {
  const bool own = context.commanding_session == call.session().id();
  if (own) context.channel.send({.command = change});
  context.when_settled(call, [&context, call, own, then = std::move(then)] {
    const State state = context.channel.latest().state;
    const bool renewed = own && (state == State::kRunning || state == State::kTuning);
    if (renewed) then();
    call.reply({{"renewed", renewed}, {"state", state_name(state)}});
  });
}

void renew_timeout(const MethodContext& context, const api::Call& call) {
  change_own_timeout(context, call, command::Renew{});
}

void set_timeout(const MethodContext& context, const api::Call& call) {
  change_own_timeout(context, call, command::SetTimeout{timeout_of(call)}, [&context, call] {
    if (!timeout_of(call) && context.channel.latest().holds_duty) {
      throw api::BadInput(
          "timeout_s is needed: an open-loop duty always has a timeout, and it keeps the one it "
          "had");
    }
    context.historian.note_command(call, "timeout.set");
  });
}

void run_profile(const MethodContext& context, const api::Call& call) {
  command::RunProfile profile{
      parse_segments(call.params().at("segments"), context.settings.current())};
  profile.timeout_s = timeout_of(call);
  context.when_able_to_move(call, [&context, call, profile = std::move(profile)] {
    const double period_s = bench_scale(context.settings.current()).period_s;
    const double duration_s =
        static_cast<double>(control::profile_ticks(profile.segments, period_s)) * period_s;
    context.channel.send({.command = profile});
    context.historian.note_command(call, "profile.run");
    context.when_settled(call, [&context, call, duration_s] {
      call.reply({{"state", state_name(context.channel.latest().state)},
                  {"number", context.channel.latest().profile.number},
                  {"duration_s", duration_s},
                  {"run", context.recorder.status().at("run")},
                  {"start_s", context.channel.latest().profile_start_s}});
    });
  });
}

void stop_motor(const MethodContext& context, const api::Call& call) {
  context.channel.stop();
  context.historian.note_command(call, "stop");
  context.when_settled(call, [&context, call] {
    call.reply({{"state", state_name(context.channel.latest().state)}});
  });
}

void clear_fault(const MethodContext& context, const api::Call& call) {
  context.channel.send({.command = command::ClearFault{}});
  context.historian.note_command(call, "fault.clear");
  context.when_settled(call, [&context, call] {
    const Report& report = context.channel.latest();
    if (report.state == State::kFault) {
      const Fault cause =
          report.standing_cause != Fault::kNone ? report.standing_cause : report.fault;
      throw api::Error(kMotorFaulted,
                       fmt::format("the fault cannot be cleared while {} stands. {}",
                                   describe(cause).code, context.historian.explain(cause)));
    }
    call.reply({{"state", state_name(report.state)}});
  });
}

}  // namespace

void add_motion_methods(api::Dispatcher& dispatcher, const MethodContext& context) {
  dispatcher.add({"speed.set",
                  "Tracks a speed, starting the motor if it is idle",
                  {setpoint_field(context.settings.at_start()),
                   timeout_field("Go idle unless renewed within this; without it the speed holds "
                                 "after the client has left"),
                   expiry_field()},
                  context.bind(set_speed)});
  dispatcher.add(
      {"duty.set",
       "Drives the motor in open loop",
       {{.name = "duty", .help = "The share of the supply", .required = true, .min = -1, .max = 1},
        timeout_field("Go idle unless renewed within this; by default 2"),
        expiry_field()},
       context.bind(set_duty)});
  dispatcher.add(
      {"position.set",
       "Moves to a position and holds it",
       {{.name = "rev",
         .help = "Turns of the output from where motord started",
         .required = true,
         .min = -1e6,
         .max = 1e6},
        {.name = "max_rpm", .help = "The move's top speed; by default half the no-load speed"},
        timeout_field("Go idle unless renewed within this"),
        expiry_field()},
       context.bind(set_position)});
  dispatcher.add(
      {"timeout.renew",
       "Restarts the timeout of this connection's own command; it never starts a stopped motor",
       {},
       context.bind_for_anyone(renew_timeout)});
  dispatcher.add(
      {"timeout.set",
       "Changes the timeout of this connection's own command; it never starts a stopped motor",
       {timeout_field("Go idle unless renewed within this; without it the command holds after the "
                      "client has left, which `duty.set` may not")},
       context.bind(set_timeout)});
  dispatcher.add(
      {"profile.run",
       "Plays segments on the control thread, exact to the tick",
       {segments_field(),
        timeout_field(
            "Go idle unless renewed within this; without it the profile plays to its end"),
        expiry_field()},
       context.bind(run_profile)});
  dispatcher.add({"stop",
                  "Cuts the drive and goes idle; a fault stays",
                  {},
                  context.bind_for_anyone(stop_motor)});
  dispatcher.add({"fault.clear",
                  "Goes from fault to idle, once the cause is gone",
                  {},
                  context.bind(clear_fault)});
}

}  // namespace motord
