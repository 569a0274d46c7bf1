#include "api/transport/line_connection.h"

#include <fmt/core.h>

#include <utility>

#include "api/rpc/message.h"
#include "api/transport/loop_context.h"

namespace motord::api {
namespace {

// A web page can put lines of its choice inside HTTP, and inside TLS or TURN, which open with a
// control byte. The start of the line decides, since a long URL may push the rest out of view.
bool opens_like_a_browser(std::string_view line) {
  const auto first = static_cast<unsigned char>(line.front());
  if (first < ' ' && first != '\t' && first != '\r') {
    return true;
  }
  const auto verb_end = line.find_first_not_of(
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
      "0123456789!#$%&'*+-.^_`|~");
  return verb_end != 0 && verb_end != std::string_view::npos &&
         (line.substr(verb_end).starts_with(" /") || line.find(" HTTP/") != std::string_view::npos);
}

}  // namespace

// Holds no link, so a worker may keep it for longer than the connection or the loop lasts.
class LineConnection::LineSession : public Session {
 public:
  LineSession(std::string peer, LineConnection& connection)
      : Session(std::move(peer)),
        mailbox_(connection.services_.loop->context().mailbox),
        connection_(connection.weak_from_this()) {}

  void post(std::function<void()> task) override { mailbox_->post(std::move(task)); }

  bool notify(std::shared_ptr<const std::string> line) override {
    return is_open() && connection_.lock()->notify(std::move(line));
  }

  [[nodiscard]] bool is_open() const override {
    const auto connection = connection_.lock();
    return connection && connection->self_while_open_;
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  std::weak_ptr<LineConnection> connection_;
};

void LineConnection::open() {
  self_while_open_ = shared_from_this();
  session_ = std::make_shared<LineSession>(link_->peer, *this);
  session_->origin = link_->origin;
  link_->on_close = [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->close();
  };
  services_.roster->enter(session_, link_->on_close);
}

void LineConnection::close() {
  if (const auto self = std::exchange(self_while_open_, nullptr)) {
    link_->close();
    services_.roster->leave(*session_);
  }
}

void LineConnection::serve_next() {
  if (!self_while_open_) return;
  lines_.set_limit(session_->standing.seated ? kMaxLineBytes : kMaxNewcomerLineBytes);
  if (const auto line = refused_ ? std::nullopt : lines_.next()) {
    admit(*line);
  } else if (input_ended_) {
    close();
  } else {
    read();
  }
}

void LineConnection::received(std::string_view bytes, bool input_ended) {
  input_ended_ = input_ended;
  if (!refused_) lines_.append(bytes);
  serve_next();
}

void LineConnection::admit(const LineBuffer::Line& line) {
  if (++lines_taken_ == 1 && opens_like_a_browser(line.text)) {
    close();
  } else if (!session_->standing.seated && (line.too_long || lines_taken_ > kMaxNewcomerLines)) {
    refuse(Error(kLimitExceeded, fmt::format("{}, a connection may send only {} lines of {} bytes",
                                             session_->standing.access == Access::kNone
                                                 ? "before auth"
                                                 : "while there are too many connections",
                                             kMaxNewcomerLines, kMaxNewcomerLineBytes)));
  } else if (line.too_long) {
    reply(error_response(Error(
        kInvalidRequest, fmt::format("the line is over the limit of {} bytes", kMaxLineBytes))));
  } else {
    // The text stays valid, since nothing is read before it is answered.
    auto task = [weak = weak_from_this(), text = line.text] {
      if (const auto self = weak.lock()) self->run(text);
    };
    const auto wait = pace_.take(Pace::Clock::now());
    if (line.text.size() > kMaxQuickLineBytes) {
      services_.roster->run_in_turn(std::move(task));
    } else if (wait.count() > 0) {
      services_.loop->after(wait, std::move(task));
    } else {
      task();
    }
  }
}

void LineConnection::run(std::string_view line) {
  services_.dispatcher->dispatch(line, session_, [weak = weak_from_this()](std::string response) {
    if (const auto self = weak.lock()) self->reply(std::move(response));
  });
}

// Closing with input unread could lose the error, so the connection reads on, and runs nothing,
// until the client or the roster closes it.
void LineConnection::refuse(const Error& error) {
  refused_ = true;
  reply(error_response(error));
}

void LineConnection::reply(std::string response) {
  if (response.empty()) {
    session_->post([self = shared_from_this()] { self->serve_next(); });
  } else {
    queue({std::make_shared<const std::string>(std::move(response)), true});
  }
}

bool LineConnection::notify(std::shared_ptr<const std::string> line) {
  if (backlog_bytes_ >= kMaxBacklogBytes) return false;
  backlog_bytes_ += line->size();
  queue({std::move(line), false});
  return true;
}

void LineConnection::queue(Outgoing outgoing) {
  outbox_.push_back(std::move(outgoing));
  if (outbox_.size() == 1) write(*outbox_.front().line);
}

// A failed write counts too: what the client sent before leaving still runs, as it may be a command
// to stop. The next read then ends the connection.
void LineConnection::written() {
  const bool was_reply = outbox_.front().is_reply;
  if (!was_reply) backlog_bytes_ -= outbox_.front().line->size();
  outbox_.pop_front();
  if (!outbox_.empty()) write(*outbox_.front().line);
  if (!was_reply) return;
  if (refused_) link_->end_output();
  serve_next();
}

}  // namespace motord::api
