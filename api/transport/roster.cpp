#include "api/transport/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "api/error.h"
#include "api/limits.h"
#include "api/transport/socket/crowding.h"

namespace motord::api {
namespace {

std::size_t seats_for(Access access) {
  if (access == Access::kNone) return 0;
  return access == Access::kWatch ? kMaxConnections - kSeatsKeptForControl : kMaxConnections;
}

}  // namespace

std::shared_ptr<Roster> Roster::create(EventLoop& loop) {
  auto roster = std::make_shared<Roster>(loop);
  loop.every(std::chrono::milliseconds(500), [weak = std::weak_ptr(roster)] {
    if (const auto self = weak.lock())
      self->close_newcomers_since(std::chrono::steady_clock::now() - kTimeToAuthenticate);
  });
  return roster;
}

void Roster::enter(const std::shared_ptr<Session>& session, std::function<void()> close) {
  if (trusts_everyone_) session->standing.access = Access::kControl;
  offer_seat(*session);
  if (!session->standing.seated) make_room_for_newcomer();
  members_.emplace(session->id(),
                   Member{session, std::move(close), std::chrono::steady_clock::now()});
}

void Roster::offer_seat(Session& session) const {
  if (session.standing.seated) return;
  const auto taken = std::ranges::count_if(
      members_, [](const auto& entry) { return entry.second.session->standing.seated; });
  session.standing.seated = std::cmp_less(taken, seats_for(session.standing.access));
}

void Roster::require_seat(Session& session) const {
  offer_seat(session);
  if (session.standing.seated) return;
  throw Error(kLimitExceeded, fmt::format("too many connections; the limit is {}",
                                          seats_for(session.standing.access)));
}

void Roster::expel(const std::function<bool(const Session&)>& chosen) {
  for (const auto& [id, member] : members_) {
    if (!chosen(*member.session)) continue;
    member.session->standing.access = Access::kNone;
    loop_->after(std::chrono::milliseconds(100), member.close);
  }
}

void Roster::close_newcomers_since(std::chrono::steady_clock::time_point entered_before) {
  std::vector<std::uint64_t> late;
  for (const auto& [id, member] : members_) {
    if (!member.session->standing.seated && member.entered < entered_before) late.push_back(id);
  }
  for (const std::uint64_t id : late) close(id);
}

void Roster::close(std::uint64_t id) { members_.extract(id).mapped().close(); }

void Roster::make_room_for_newcomer() {
  IdsByHost by_host;
  std::size_t newcomers = 0;
  for (const auto& [id, member] : members_) {
    if (member.session->standing.seated) continue;
    by_host[member.session->origin.host].push_back(id);
    ++newcomers;
  }
  if (newcomers < kMaxNewcomers) return;
  close(oldest_of_busiest_host(by_host));
}

void Roster::run_in_turn(std::function<void()> task) {
  slow_tasks_.push_back(std::move(task));
  if (slow_tasks_.size() == 1) run_next_slow_task();
}

// A task keeps its place at the front until the rest after it is over.
void Roster::run_next_slow_task() {
  const auto start = std::chrono::steady_clock::now();
  std::exchange(slow_tasks_.front(), nullptr)();
  loop_->after(std::chrono::steady_clock::now() - start, [weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self) return;
    self->slow_tasks_.pop_front();
    if (!self->slow_tasks_.empty()) self->run_next_slow_task();
  });
}

}  // namespace motord::api
