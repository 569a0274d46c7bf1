#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/rpc/session.h"

namespace motord::api {

// What matters of an HTTP request.
struct WebRequest {
  std::string method = "GET";
  std::string target = "/";
  std::string host;
  std::optional<std::string> origin;
  std::string if_none_match;
  bool upgrade = false;  // To a WebSocket.
  Session::Origin client;
};

struct WebResponse {
  static constexpr int kOpenWebSocket = 101;

  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;  // Without those about the connection.
  std::string message;                                       // Why it is refused.
  std::string_view file;

  [[nodiscard]] std::string_view body() const { return message.empty() ? file : message; }
};

// Decides what each request gets, and keeps other sites' pages away from the API.
struct Site {
  std::string machine_name;
  bool require_tls = false;  // Of other machines.
  bool require_token = false;

  [[nodiscard]] WebResponse respond(const WebRequest& request) const;
};

// For a request that could not be parsed.
WebResponse refuse_unreadable(int status, const std::string& message);

}  // namespace motord::api
