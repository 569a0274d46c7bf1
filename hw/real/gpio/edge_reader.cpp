#include "hw/real/gpio/edge_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

namespace motord::hw {
namespace {

// Long enough for the interrupt threads to report an edge from before the levels were sampled.
constexpr std::chrono::milliseconds kEdgeDeliveryTime{5};

}  // namespace

EdgeReader::EdgeReader(int fd, int a_pin, LineLevels sampled)
    : fd_(fd), a_pin_(a_pin), initial_levels_(sampled) {
  std::this_thread::sleep_for(kEdgeDeliveryTime);
  const int error = fcntl(fd_, F_SETFL, O_NONBLOCK) == 0 ? fetch() : errno;
  if (error != 0) throw std::runtime_error("cannot read the encoder's edges: " + errno_text(error));

  // A turning shaft may have moved before the sample. A line that has moved began opposite to its
  // earliest edge, so go backwards and let that one have the last word.
  for (std::size_t i = edge_count_; i > 0; --i) {
    const Edge& edge = edges_[i - 1];
    (edge.line == Line::kA ? initial_levels_.a : initial_levels_.b) = !edge.level;
  }
}

[[gnu::flatten]] Reading EdgeReader::read(LastFailure& failure) noexcept {
  const int error = fetch();
  if (error != 0) failure.record(LastFailure::Kind::kReadEdges, error);
  return {.edges = {edges_.data(), std::exchange(edge_count_, 0)}, .failed = error != 0};
}

int EdgeReader::fetch() noexcept {
  const ssize_t bytes = ::read(fd_, events_.data(), sizeof(events_));
  if (bytes < 0) return errno == EAGAIN || errno == EINTR ? 0 : errno;
  if (bytes == 0 || bytes % sizeof(gpio_v2_line_event) != 0) return EIO;
  Edge* edge = &edges_[edge_count_];
  edge_count_ += bytes / sizeof(gpio_v2_line_event);
  for (const auto& event : std::span(events_).first(bytes / sizeof(gpio_v2_line_event))) {
    *edge++ = {.time_ns = static_cast<std::int64_t>(event.timestamp_ns),
               .sequence = event.seqno,
               .line = event.offset == a_pin_ ? Line::kA : Line::kB,
               .level = event.id == GPIO_V2_LINE_EVENT_RISING_EDGE};
  }
  return 0;
}

}  // namespace motord::hw
