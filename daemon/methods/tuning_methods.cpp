#include <nlohmann/json.hpp>

#include "daemon/methods/context.h"
#include "daemon/tuning/tuning_document.h"
#include "daemon/tuning/tuning_service.h"

namespace motord {
namespace {

void run_autotune(const MethodContext& context, const api::Call& call) {
  context.when_able_to_move(call, [&context, call] {
    const Settings& settings = context.settings.current();
    context.channel.send({.command = command::StartAutotune{
                              directions_named(call.params().value("direction", "both")),
                              settings.max_setpoint_rpm / settings.no_load_rpm, timeout_of(call)}});
    context.historian.note_command(call, "autotune.run");
    context.when_settled(call, [&context, call] {
      const Report& report = context.channel.latest();
      call.reply({{"state", state_name(report.state)}, {"number", report.autotune.number}});
    });
  });
}

void get_tuning(const MethodContext& context, const api::Call& call) {
  context.when_not_tuning(call, [&context, call] {
    context.tuning->fetch([&context, call](const control::Tuning& tuning) {
      call.reply(tuning_document(tuning, context.settings.current()));
    });
  });
}

// The answer waits for the worker, which by then has written the file.
void replace_tuning(const MethodContext& context, const api::Call& call, const ParsedTuning& next,
                    const char* method) {
  context.tuning->replace(next.tuning, next.gains);
  context.historian.note_command(call, method);
  context.answer_from_worker(call, [&context, autotuned = next.tuning.model.has_value()] {
    context.tuning->require_stored();
    return Json{{"autotuned", autotuned}};
  });
}

void set_tuning(const MethodContext& context, const api::Call& call) {
  const ParsedTuning parsed = parse_tuning(call.params().at("tuning"), context.settings.current());
  context.when_not_tuning(call, [&context, call, parsed] {
    context.tuning->fetch([&context, call, parsed](control::Tuning now) {
      now.neuro = parsed.tuning.neuro;
      replace_tuning(context, call, parsed.gains ? parsed : ParsedTuning{now}, "tuning.set");
    });
  });
}

void reset_tuning(const MethodContext& context, const api::Call& call) {
  context.when_not_tuning(call, [&context, call] {
    context.tuning->fetch([&context, call](const control::Tuning& now) {
      ParsedTuning next;
      if (call.params().value("all", false)) {
        next.gains = Json::object();
      } else {
        next.tuning = {.model = now.model, .neuro = now.neuro};
      }
      replace_tuning(context, call, next, "tuning.reset");
    });
  });
}

}  // namespace

void add_tuning_methods(api::Dispatcher& dispatcher, const MethodContext& context) {
  using api::Type;
  dispatcher.add(
      {"autotune.run",
       "Starts an autotune, which moves the motor; `status.autotune` follows it and "
       "`stop` aborts it",
       {direction_field(),
        timeout_field("Abort unless renewed within this; without it the autotune runs to its end"),
        expiry_field()},
       context.bind(run_autotune)});
  dispatcher.add({"tuning.get",
                  "Gives the motor's model, the PID's gains and the learned weights",
                  {},
                  context.bind_for_anyone(get_tuning)});
  dispatcher.add({"tuning.set",
                  "Applies and stores a tuning made with the same motor settings",
                  {{"tuning", Type::kObject, "As `tuning.get` gave it", true}},
                  context.bind(set_tuning)});
  dispatcher.add({"tuning.reset",
                  "Forgets the learned weights",
                  {{"all", Type::kBoolean, "Forget the autotune's model and gains too"}},
                  context.bind(reset_tuning)});
}

}  // namespace motord
