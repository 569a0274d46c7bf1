#pragma once

#include <chrono>
#include <cstddef>

namespace motord::api {

inline constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;  // Without the line ending.
inline constexpr std::size_t kMaxNesting = 32;                      // Arrays and objects.
inline constexpr std::size_t kMaxBatchRequests = 100;
inline constexpr std::size_t kMaxConnections = 64;
inline constexpr std::size_t kSeatsKeptForControl = 8;  // Of those; watchers cannot take them.
inline constexpr int kMaxLinesPerSecond = 100'000;      // For one connection; further ones wait.
// Longer lines are slow to parse, so they wait for each other.
inline constexpr std::size_t kMaxQuickLineBytes = std::size_t{8} << 10;

// A newcomer is a connection that has not authenticated, or that found every seat taken.
inline constexpr std::size_t kMaxNewcomers = 64;
inline constexpr std::size_t kMaxNewcomerLines = 8;
inline constexpr std::size_t kMaxNewcomerLineBytes = 1024;
inline constexpr std::chrono::seconds kTimeToAuthenticate{10};

// The dashboard's HTTP connections, of which a browser opens six. None takes a seat.
inline constexpr std::size_t kMaxHttpConnections = 256;
inline constexpr std::size_t kMaxHttpHeadBytes = std::size_t{32} << 10;
inline constexpr std::chrono::seconds kTimeForHttpStep{
    10};  // To send a request or take a response.
// A WebSocket is pinged every second, and closed after this many without a sign of life.
inline constexpr int kMaxUnansweredPings = 5;
// A ping waits behind a large message in the network's buffers, so that earns time at this rate.
inline constexpr std::size_t kSlowestReaderBytesPerSecond = std::size_t{32} << 10;

// Once a batch's replies pass this, its remaining requests are refused without being run.
inline constexpr std::size_t kMaxBatchReplyBytes = std::size_t{4} << 20;
// Notifications waiting for one connection. One line is always taken, whatever its size.
inline constexpr std::size_t kMaxBacklogBytes = std::size_t{1} << 20;
// The longest line that Client accepts from a server.
inline constexpr std::size_t kMaxReplyBytes = std::size_t{256} << 20;

// The error code for passing the limit on connections or on a batch's replies. It is the last of
// those that JSON-RPC 2.0 leaves to servers.
inline constexpr int kLimitExceeded = -32099;

}  // namespace motord::api
