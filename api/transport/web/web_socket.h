#pragma once

#include <memory>
#include <string>

#include "api/transport/line_connection.h"
#include "api/transport/web/site.h"

namespace motord::api {

struct WebSocketHandshake {
  std::string key;      // Sec-WebSocket-Key.
  std::string version;  // Sec-WebSocket-Version.
  WebResponse response;
};

// Answers an upgrade that the site has allowed, and then serves one JSON-RPC text a message.
void serve_web_socket(const LineConnection::Services& services, const std::shared_ptr<Link>& link,
                      const WebSocketHandshake& handshake);

}  // namespace motord::api
