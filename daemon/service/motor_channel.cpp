#include "daemon/service/motor_channel.h"

#include <algorithm>
#include <utility>

#include "api/error.h"
#include "daemon/realtime/monotonic_clock.h"
#include "daemon/service/error_codes.h"

namespace motord {

using namespace std::chrono_literals;

// Waking this thread would cost the control thread a system call, so it polls.
MotorChannel::MotorChannel(api::EventLoop& loop, ControlLink& link) : loop_(loop), link_(link) {
  loop_.every(10ms, [this] { drain(); });
}

void MotorChannel::send(Order order) {
  if (link_.orders.write_available() == 0) {
    throw api::Error(kMotorBusy, "the control thread has too many commands waiting; try again");
  }
  order.sequence = sent_.order = std::max(sent_.order, sent_.stop) + 1;
  link_.orders.push(&orders_.emplace_back(std::move(order)));
}

void MotorChannel::stop() {
  sent_.stop = std::max(sent_.order, sent_.stop) + 1;
  link_.stop_sequence.store(sent_.stop, std::memory_order_release);
}

void MotorChannel::drain() {
  // Only those already waiting: were this thread slower than the ticks, it would otherwise never
  // get back to its clients, and so never hear a stop.
  for (auto left = link_.deliveries.read_available(); left > 0 && link_.deliveries.pop(latest_);
       --left) {
    if (first_tick_ns_ == 0) first_tick_ns_ = latest_.time_ns;
    for (const Listener& listener : listeners_) listener(latest_);
  }
  while (!orders_.empty() && orders_.front().sequence <= latest_.applied.order) orders_.pop_front();
}

double MotorChannel::uptime_s() const {
  return first_tick_ns_ == 0 ? 0 : static_cast<double>(monotonic_ns() - first_tick_ns_) * 1e-9;
}

bool MotorChannel::has_unapplied_autotune() const {
  return std::ranges::any_of(orders_, [&](const Order& order) {
    return order.sequence > latest_.applied.order &&
           std::holds_alternative<command::StartAutotune>(order.command);
  });
}

void MotorChannel::when_settled(Waiter waiter) {
  drain();
  // Right after a freeze, the latest report is from before it.
  const std::int64_t fresh_after_ns = monotonic_ns() - 25'000'000;
  if (waiting_.empty() && latest_.applied.reached(sent_) && latest_.time_ns > fresh_after_ns) {
    waiter(true);
    return;
  }
  waiting_.push_back(
      {sent_, fresh_after_ns, std::chrono::steady_clock::now() + 2s, std::move(waiter)});
  if (!std::exchange(polling_, true)) loop_.after(250us, [this] { serve_waiters(); });
}

void MotorChannel::serve_waiters() {
  drain();
  while (!waiting_.empty()) {
    const bool settled = latest_.applied.reached(waiting_.front().goal) &&
                         latest_.time_ns > waiting_.front().fresh_after_ns;
    if (!settled && std::chrono::steady_clock::now() < waiting_.front().until) break;
    const Waiter waiter = std::move(waiting_.front().waiter);
    waiting_.pop_front();
    waiter(settled);
  }
  polling_ = !waiting_.empty();
  if (polling_) loop_.after(250us, [this] { serve_waiters(); });
}

}  // namespace motord
