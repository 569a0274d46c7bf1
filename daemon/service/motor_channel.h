#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <vector>

#include "api/transport/event_loop.h"
#include "daemon/realtime/control_link.h"

namespace motord {

// The network thread's end of the link to the control thread.
class MotorChannel {
 public:
  using Listener = std::function<void(const Delivery&)>;
  // False if the control thread did not answer in time.
  using Waiter = std::function<void(bool settled)>;

  MotorChannel(api::EventLoop& loop, ControlLink& link);

  // Gets every tick, in order.
  void listen(Listener listener) { listeners_.push_back(std::move(listener)); }
  // Throws kMotorBusy if the queue is full.
  void send(Order order);
  void stop();
  // Calls back, perhaps at once, when the latest report shows all that has been sent.
  void when_settled(Waiter waiter);
  // Takes the reports that have come. It also runs by itself.
  void drain();

  [[nodiscard]] const Report& latest() const { return latest_.report; }
  [[nodiscard]] double uptime_s() const;
  // Whether an autotune has been sent that the latest report does not yet show.
  [[nodiscard]] bool has_unapplied_autotune() const;
  [[nodiscard]] std::size_t unapplied_orders() const { return orders_.size(); }

 private:
  struct Waiting {
    Progress goal;
    std::int64_t fresh_after_ns;
    std::chrono::steady_clock::time_point until;
    Waiter waiter;
  };
  void serve_waiters();

  api::EventLoop& loop_;
  ControlLink& link_;
  std::deque<Order> orders_;
  std::deque<Waiting> waiting_;
  std::vector<Listener> listeners_;
  Progress sent_;
  Delivery latest_;
  std::int64_t first_tick_ns_ = 0;
  bool polling_ = false;
};

}  // namespace motord
