#pragma once

#include "api/rpc/dispatcher.h"
#include "api/transport/socket/listener.h"

namespace motord::api {

// Serves JSON-RPC over TCP, one JSON text a line. The dispatcher must last while the loop runs.
class TcpServer : public Listener {
 public:
  TcpServer(EventLoop& loop, Dispatcher& dispatcher, const ServerConfig& config);
};

}  // namespace motord::api
