#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>

#include "daemon/methods/context.h"
#include "daemon/telemetry/telemetry.h"

namespace motord {

void add_telemetry_methods(api::Dispatcher& dispatcher, const MethodContext& context) {
  using api::Type;
  const auto telemetry =
      std::make_shared<Telemetry>(bench_scale(context.settings.current()).period_s);
  // The historian listens first, so the recorder already knows of this tick's run.
  context.channel.listen([telemetry, &recorder = context.recorder](const Delivery& delivery) {
    telemetry->take(delivery,
                    recorder.run_id(delivery.report.run == 0 ? 0 : recorder.runs_begun()));
  });
  context.loop.every(std::chrono::milliseconds(20), [telemetry, &channel = context.channel] {
    channel.drain();
    telemetry->send_batches();
  });

  dispatcher.add(
      {"telemetry.subscribe",
       "Streams ticks, idle ones too, as `telemetry` notifications; it replaces any earlier stream",
       {{"columns", Type::kArray, "Names of the columns wanted; by default uptime_s and the log's",
         false, 1, 256},
        {"rate_hz", Type::kNumber, "About this many rows a second; by default every tick", false,
         0.01, 10'000}},
       [telemetry](const api::Call& call) {
         // A call keeps its session alive.
         const std::shared_ptr<api::Session> session(std::make_shared<api::Call>(call),
                                                     &call.session());
         call.reply(telemetry->subscribe(session, call.params()));
       }});
  dispatcher.add({"telemetry.unsubscribe",
                  "Ends this connection's stream",
                  {},
                  [telemetry](const api::Call& call) {
                    call.reply({{"was_subscribed", telemetry->unsubscribe(call.session())}});
                  }});
}

}  // namespace motord
