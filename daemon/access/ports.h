#pragma once

#include <list>
#include <optional>
#include <string>

#include "api/transport/tcp_server.h"
#include "api/transport/web/web_server.h"
#include "daemon/access/port_loan.h"
#include "daemon/methods/context.h"

namespace motord {

// The API's port, and the dashboard's above it. The daemon can do without the second.
class Ports {
 public:
  // Throws if the API cannot listen.
  Ports(api::Dispatcher& dispatcher, const MethodContext& context, const api::TlsIdentity& tls,
        const std::shared_ptr<api::Roster>& roster);
  Ports(const Ports&) = delete;
  Ports& operator=(const Ports&) = delete;
  ~Ports() = default;

  [[nodiscard]] const api::Listener& api_server() const { return api_servers_.front(); }
  // For the banner: the dashboard's address, or why there is none.
  [[nodiscard]] std::string dashboard_notice() const;

 private:
  template <typename Server, typename... Extra>
  void listen(std::list<Server>& servers, int port, Extra... extra);
  void open_api(int port);
  void open_dashboard();
  void close_dashboard(const std::string& reason);
  void give_way_if_asked();
  void publish() const;

  api::Dispatcher* dispatcher_;
  const MethodContext* context_;
  api::ServerConfig config_;
  std::list<api::TcpServer> api_servers_;
  std::optional<PortLoan> loan_;
  std::list<api::WebServer> web_servers_;
  std::string dashboard_failure_;
};

}  // namespace motord
