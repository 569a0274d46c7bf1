#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "api/identity/certificate.h"
#include "api/transport/event_loop.h"
#include "api/transport/roster.h"
#include "api/transport/socket/link.h"

namespace motord::api {

struct ServerConfig {
  std::string address = "127.0.0.1";  // "::" is every address, IPv4 too.
  std::uint16_t port = 0;             // 0 picks a free one.
  std::optional<TlsIdentity> tls;     // With it, a client may speak TLS.
  std::shared_ptr<Roster> roster;     // Without it, the server has its own, which trusts everyone.

  [[nodiscard]] std::shared_ptr<Roster> roster_or_own(EventLoop& loop) const;
};

class PortInUse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Accepts TCP connections. The loop must outlive it. Destroy it on the loop's thread or after run()
// has returned; that closes every link.
class Listener {
 public:
  using Admit = std::function<void(const std::shared_ptr<Link>&)>;

  // Throws std::runtime_error naming the address and the cause if it cannot listen.
  Listener(EventLoop& loop, const ServerConfig& config, Admit admit);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] std::string address() const;
  [[nodiscard]] std::uint16_t port() const;

 private:
  class Acceptor;
  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace motord::api
