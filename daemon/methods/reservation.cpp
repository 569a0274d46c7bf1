#include "daemon/methods/reservation.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "daemon/methods/context.h"
#include "daemon/service/error_codes.h"

namespace motord {

std::optional<std::string> Reservation::holder() const {
  if (claims_.empty() || !claims_.front().session().is_open()) return std::nullopt;
  return holder_;
}

void Reservation::require_free_for(const api::Session& session) const {
  const auto own = [&](const api::Call& claim) { return claim.session().id() == session.id(); };
  if (!holder() || std::ranges::any_of(claims_, own)) return;
  throw api::Error(
      kMotorBusy,
      fmt::format("the motor is reserved by {}; until then you can only watch or stop it",
                  holder_));
}

std::string Reservation::take(const api::Call& call, std::string holder) {
  require_free_for(call.session());
  if (this->holder()) return key_;
  std::random_device random;
  key_ = fmt::format("{:08x}{:08x}", random(), random());
  holder_ = std::move(holder);
  claims_ = {call};
  return key_;
}

void Reservation::join(const api::Call& call, const std::string& key) {
  if (!holder() || key != key_)
    throw api::Error(kMotorBusy, "the reservation with that key has ended");
  std::erase_if(claims_, [&](const api::Call& claim) { return !claim.session().is_open(); });
  const auto own = [&](const api::Call& claim) {
    return claim.session().id() == call.session().id();
  };
  if (std::ranges::none_of(claims_, own)) claims_.push_back(call);
}

namespace {

void reserve_motor(const MethodContext& context, const api::Call& call) {
  const Json& params = call.params();
  std::string key = params.value("key", "");
  if (params.contains("key")) {
    context.reservation.join(call, key);
  } else {
    const std::string peer = call.session().who();
    key = context.reservation.take(
        call,
        params.contains("name") ? fmt::format("{} ({})", params.value("name", ""), peer) : peer);
    context.historian.note_command(call, "motor.reserve");
  }
  call.reply({{"reserved_by", context.reservation.holder().value_or("")}, {"key", key}});
}

void release_motor(const MethodContext& context, const api::Call& call) {
  context.reservation.release();
  context.historian.note_command(call, "motor.release");
  call.reply({{"reserved_by", nullptr}});
}

}  // namespace

void add_reservation_methods(api::Dispatcher& dispatcher, const MethodContext& context) {
  using api::Type;
  dispatcher.add(
      {"motor.reserve",
       "Keeps other clients from commanding the motor, except to stop it, until this connection "
       "closes",
       {{"name", Type::kString, "Shown to the others", false, 1, 80},
        {"key", Type::kString, "From an earlier reply: share that reservation with this connection",
         false, 1, 80}},
       context.bind_for_anyone(reserve_motor)});
  dispatcher.add({"motor.release", "Ends the reservation", {}, context.bind(release_motor)});
}

}  // namespace motord
