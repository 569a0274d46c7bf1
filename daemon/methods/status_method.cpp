#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/optional_json.h"
#include "control/controllers/controller_table.h"
#include "daemon/methods/context.h"
#include "daemon/telemetry/duration_histogram.h"
#include "daemon/tuning/tuning_service.h"

namespace motord {
namespace {

struct TickTimings {
  DurationHistogram late;
  DurationHistogram compute;
  std::int64_t ticks = 0;
};

double to_places(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale + 0.0;  // Adding zero turns -0 into 0.
}

Json fault_json(const MethodContext& context, Fault fault) {
  if (fault == Fault::kNone) return nullptr;
  return {{"code", describe(fault).code}, {"message", context.historian.explain(fault)}};
}

Json profile_json(const MethodContext& context, const ProfileProgress& profile) {
  if (profile.number == 0) return nullptr;
  const char* ended = profile.finished ? "finished" : "interrupted";
  return {
      {"number", profile.number},
      {"state", profile.playing ? "playing" : ended},
      {"elapsed_s", static_cast<double>(profile.ticks) / context.settings.current().loop.rate_hz}};
}

Json timing_json(const MethodContext& context, const TickTimings& timings) {
  static const bool preempt_rt = kernel_is_preempt_rt();
  return {{"rate_hz", context.settings.current().loop.rate_hz},
          {"ticks", timings.ticks},
          {"missed_ticks", context.channel.latest().missed_ticks},
          {"late_us", timings.late.summary()},
          {"compute_us", timings.compute.summary()},
          {"preempt_rt", preempt_rt},
          {"realtime", context.realtime.fifo},
          {"memory_locked", context.realtime.memory_locked},
          {"idle_states_held", context.realtime.idle_states_held}};
}

Json status_json(const MethodContext& context, const TickTimings& timings) {
  const Report& report = context.channel.latest();
  const Sample& sample = report.sample;
  const auto holder = context.reservation.holder();
  return {{"state", state_name(report.state)},
          {"controller", control::controller_kinds()[report.controller].name},
          {"setpoint_rpm", sample.setpoint_rpm},
          {"reference_rpm", to_places(sample.reference_rpm, 5)},
          {"speed_rpm", to_places(sample.speed_rpm, 4)},
          {"measured_rpm", to_places(sample.measured_rpm, 4)},
          {"position_rev", sample.position_rev},
          {"target_rev", json_or_null(report.target_rev)},
          {"on_target", report.on_target},
          {"duty", to_places(sample.duty, 5)},
          {"duty_limited", report.limited},
          {"current_a", to_places(sample.current_a, 3)},
          {"heat", to_places(report.heat, 3)},
          {"profile", profile_json(context, report.profile)},
          {"autotune", context.tuning->autotune_status()},
          {"reserved_by", json_or_null(holder)},
          {"fault", fault_json(context, report.fault)},
          {"timing", timing_json(context, timings)},
          {"encoder",
           {{"count", report.count},
            {"edges_a", report.edges.on_a},
            {"edges_b", report.edges.on_b},
            {"lost_edges", report.edges.lost},
            {"reordered_edges", report.edges.reordered}}},
          {"log", context.recorder.status()},
          {"uptime_s", to_places(context.channel.uptime_s(), 3)},
          {"simulated", context.simulated},
          {"version", MOTORD_VERSION}};
}

}  // namespace

void add_status_method(api::Dispatcher& dispatcher, const MethodContext& context) {
  const auto timings = std::make_shared<TickTimings>();
  context.channel.listen([timings](const Delivery& delivery) {
    timings->late.add(delivery.report.worst_late_us);
    timings->compute.add(delivery.report.sample.compute_us);
    ++timings->ticks;
  });
  dispatcher.add({"status",
                  "The motor and the daemon as of the latest tick, after every earlier command",
                  {{"histogram", api::Type::kBoolean,
                    "True adds `bins` to `timing.late_us` and `timing.compute_us`"}},
                  [&context, timings](const api::Call& call) {
                    // Even a control thread that hangs has a last report to show.
                    context.channel.when_settled([&context, timings, call](bool /*settled*/) {
                      Json status = status_json(context, *timings);
                      if (call.params().value("histogram", false)) {
                        status["timing"]["late_us"]["bins"] = timings->late.coarse_bins();
                        status["timing"]["compute_us"]["bins"] = timings->compute.coarse_bins();
                      }
                      call.reply(std::move(status));
                    });
                  }});
}

}  // namespace motord
