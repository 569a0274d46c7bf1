#include "daemon/access/ports.h"

#include <fmt/core.h>

#include <system_error>

#include "api/identity/address.h"
#include "daemon/access/credentials.h"
#include "daemon/files/files.h"

namespace motord {
namespace {

std::string listen_address(const MethodContext& context) {
  const std::string& chosen = context.settings.current().listen_address;
  if (!chosen.empty()) return chosen;
  return context.simulated ? "127.0.0.1" : "::";
}

}  // namespace

Ports::Ports(api::Dispatcher& dispatcher, const MethodContext& context, const api::TlsIdentity& tls,
             const std::shared_ptr<api::Roster>& roster)
    : dispatcher_(&dispatcher),
      context_(&context),
      config_{listen_address(context), 0, tls, roster} {
  // Port 0 asks for any free pair.
  const int port = context.settings.current().port;
  for (int tries_left = port == 0 ? 20 : 1; tries_left > 0; --tries_left) {
    open_api(port);
    if (context.settings.current().serve_dashboard) open_dashboard();
    if (dashboard_failure_.empty()) break;
  }
  publish();
  context.loop.every(std::chrono::milliseconds(250), [this] { give_way_if_asked(); });
}

std::string Ports::dashboard_notice() const {
  if (!dashboard_failure_.empty()) return dashboard_failure_;
  if (web_servers_.empty()) return "there is no dashboard, since api.dashboard is false";
  const std::string address = web_servers_.front().address();
  const bool tls = context_->settings.current().require_tls && !api::is_loopback_address(address);
  return fmt::format(
      "the dashboard is at {}{}",
      api::dashboard_url(api::host_for_others(address), web_servers_.front().port(), tls),
      config_.roster->trusts_everyone() ? "" : " (`motorctl pair` prints a link that signs in)");
}

// The bench's own clients use loopback, whichever address is chosen.
template <typename Server, typename... Extra>
void Ports::listen(std::list<Server>& servers, int port, Extra... extra) {
  servers.clear();
  api::ServerConfig config = config_;
  config.port = static_cast<std::uint16_t>(port);
  const Server& first = servers.emplace_back(context_->loop, *dispatcher_, config, extra...);
  if (api::is_loopback_address(first.address()) || api::is_every_address(first.address())) return;
  config.address = "127.0.0.1";
  config.port = first.port();
  servers.emplace_back(context_->loop, *dispatcher_, config, extra...);
}

void Ports::open_api(int port) {
  try {
    listen(api_servers_, port);
  } catch (const api::PortInUse&) {
    PortLoan::recall(static_cast<std::uint16_t>(port));
    listen(api_servers_, port);
  }
}

void Ports::open_dashboard() {
  dashboard_failure_.clear();
  const int port = api_server().port() + 1;
  try {
    if (port > UINT16_MAX) throw std::runtime_error("no port is above the API's");
    loan_.emplace(static_cast<std::uint16_t>(port));
    listen(web_servers_, port, context_->settings.current().require_tls);
  } catch (const std::runtime_error& error) {
    close_dashboard(error.what());
  }
}

void Ports::close_dashboard(const std::string& reason) {
  web_servers_.clear();
  loan_.reset();
  dashboard_failure_ = "there is no dashboard, which needs the port above api.port: " + reason;
}

void Ports::give_way_if_asked() {
  if (!loan_ || !loan_->is_recalled()) return;
  close_dashboard(
      fmt::format("another motord took port {} for its API; set their ports at least 2 apart",
                  web_servers_.front().port()));
  context_->recorder.add_event({"warning", "no_dashboard", dashboard_failure_});
  context_->worker.submit([file = context_->state_folder.path() / kDashboardPortFile] {
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
  });
}

void Ports::publish() const {
  if (!dashboard_failure_.empty())
    context_->recorder.add_event({"warning", "no_dashboard", dashboard_failure_});
  const std::filesystem::path& folder = context_->state_folder.path();
  try {
    if (web_servers_.empty()) {
      std::filesystem::remove(folder / kDashboardPortFile);
    } else {
      write_file_atomically(folder / kDashboardPortFile,
                            fmt::format("{}\n", web_servers_.front().port()));
    }
    write_file_atomically(folder / kPortFile, fmt::format("{}\n", api_server().port()));
  } catch (const std::system_error& error) {
    context_->recorder.add_event({"warning", "access_file", error.what()});
  }
}

}  // namespace motord
