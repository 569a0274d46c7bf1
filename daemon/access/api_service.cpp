#include "daemon/access/api_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "api/identity/address.h"
#include "api/identity/pairing.h"
#include "daemon/access/rules.h"

namespace motord {
namespace {

using api::Access;

// The name reaches terminals and the journal.
std::string printable(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return name;
}

}  // namespace

ApiService::ApiService(api::Dispatcher& dispatcher, const MethodContext& context)
    : context_(&context),
      credentials_(load_credentials(context.state_folder.path(),
                                    [this](const std::string& message) { warn(message); })),
      roster_(api::Roster::create(context.loop)),
      ports_(dispatcher, context, credentials_.tls, roster_) {
  if (context.simulated && api::is_loopback_address(ports_.api_server().address()))
    roster_->trust_everyone();
  add_methods(dispatcher);
  dispatcher.set_guard([this](api::Session& session, const std::string& method) {
    require_permission(session, method, context_->settings.current().require_tls);
    if (needs_seat(method)) roster_->require_seat(session);
  });
}

std::string ApiService::address() const {
  return api::address_text(ports_.api_server().address(), ports_.api_server().port());
}

void ApiService::add_methods(api::Dispatcher& dispatcher) {
  dispatcher.add({"auth",
                  "Gives this connection the access that a token grants",
                  {{"token", api::Type::kString, "The control token or the watch token", true},
                   {"name", api::Type::kString, "Who this is, for the event log", false, 0, 64}},
                  [this](const api::Call& call) { authenticate(call); }});
  dispatcher.add({"token.rotate",
                  "Replaces a token and closes the connections that used it; only from the bench "
                  "itself",
                  {{.name = "access",
                    .type = api::Type::kString,
                    .help = "Which token",
                    .required = true,
                    .choices = {"control", "watch"}}},
                  [this](const api::Call& call) { rotate(call); }});
}

void ApiService::authenticate(const api::Call& call) {
  const auto token = api::trimmed(call.params().at("token").get_ref<const std::string&>());
  const bool controls = api::secrets_match(token, credentials_.control_token);
  const bool watches = api::secrets_match(token, credentials_.watch_token);
  if (!controls && !watches && !roster_->trusts_everyone()) {
    refuse_token(call);
    return;
  }
  api::Session::Standing& standing = call.session().standing;
  standing.access = watches ? Access::kWatch : Access::kControl;
  standing.by_token = controls || watches;
  standing.name = printable(call.params().value("name", ""));
  roster_->offer_seat(call.session());
  call.reply({{"access", access_name(standing.access)}});
}

// Only the connection that failed waits. Locking out its host would let anyone there block a stop.
void ApiService::refuse_token(const api::Call& call) {
  ++wrong_tokens_;
  if (const auto now = std::chrono::steady_clock::now(); now >= next_wrong_token_event_) {
    next_wrong_token_event_ = now + std::chrono::minutes(1);
    context_->recorder.add_event(
        {"warning", "wrong_token",
         fmt::format("a wrong token was refused; {} since motord started", wrong_tokens_),
         call.session().peer()});
  }
  context_->loop.after(std::chrono::seconds(1), [call] {
    call.fail({api::kNotAuthenticated,
               "the token is wrong or has been rotated; `motorctl pair` on the bench prints the "
               "current one"});
  });
}

void ApiService::rotate(const api::Call& call) {
  const Access access = call.params().at("access") == "control" ? Access::kControl : Access::kWatch;
  const std::string token = api::make_secret();
  const auto take_effect = [this, call, access, token] {
    credentials_.token(access) = token;
    context_->historian.note_command(call, "token.rotate");
    roster_->expel([access](const api::Session& session) {
      return session.standing.by_token && session.standing.access == access;
    });
    call.reply({{"rotated", access_name(access)}});
  };
  context_->worker.submit(
      [call, access, token, take_effect, folder = context_->state_folder.path()] {
        try {
          store_token(folder, access, token);
          call.session().post(take_effect);
        } catch (const std::system_error& error) {
          call.fail({api::kInternalError, fmt::format("{}; the old token stands", error.what())});
        }
      });
}

void ApiService::warn(const std::string& message) const {
  context_->recorder.add_event({"warning", "access_file", message});
}

}  // namespace motord
