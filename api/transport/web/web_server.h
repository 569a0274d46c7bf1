#pragma once

#include "api/rpc/dispatcher.h"
#include "api/transport/socket/listener.h"

namespace motord::api {

// Serves the dashboard's files over HTTP, and JSON-RPC over a WebSocket at /rpc. The dispatcher
// must last while the loop runs. With `require_tls`, other machines get nothing in plain text.
class WebServer : public Listener {
 public:
  WebServer(EventLoop& loop, Dispatcher& dispatcher, const ServerConfig& config, bool require_tls);
};

}  // namespace motord::api
