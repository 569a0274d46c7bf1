#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "api/rpc/session.h"

namespace motord::api {

// An accepted socket, plain or TLS. Its handlers have one type, which keeps Asio's templates from
// multiplying. One read and one write may be pending, and their buffers must last until they end.
class Link {
 public:
  enum class Input : std::uint8_t { kMore, kEnded, kFailed };

  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  // Call this first. It waits for a byte, and shakes hands if that byte opens TLS.
  virtual void negotiate(std::function<void(bool ready)> done) = 0;
  virtual void read_some(std::span<char> room, std::function<void(std::size_t, Input)> done) = 0;
  // A failure shows in a later read, so that what the client sent before leaving is still read.
  virtual void write(std::string_view head, std::string_view tail, std::function<void()> done) = 0;
  virtual void end_output() = 0;
  virtual void close() = 0;

  std::string peer;
  Session::Origin origin;
  std::function<void()> on_close;  // Runs once, whoever closes the link.
};

}  // namespace motord::api
