#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "api/transport/roster.h"
#include "daemon/access/credentials.h"
#include "daemon/access/ports.h"
#include "daemon/methods/context.h"

namespace motord {

// Opens the ports, adds auth and token.rotate, and puts every method behind the access rules.
class ApiService {
 public:
  ApiService(api::Dispatcher& dispatcher, const MethodContext& context);
  ApiService(const ApiService&) = delete;
  ApiService& operator=(const ApiService&) = delete;
  ~ApiService() = default;

  [[nodiscard]] std::string address() const;  // With the port.
  [[nodiscard]] std::string dashboard_notice() const { return ports_.dashboard_notice(); }

 private:
  void add_methods(api::Dispatcher& dispatcher);
  void authenticate(const api::Call& call);
  void refuse_token(const api::Call& call);
  void rotate(const api::Call& call);
  void warn(const std::string& message) const;

  const MethodContext* context_;
  Credentials credentials_;
  std::shared_ptr<api::Roster> roster_;
  Ports ports_;
  std::uint64_t wrong_tokens_ = 0;
  std::chrono::steady_clock::time_point next_wrong_token_event_;
};

}  // namespace motord
