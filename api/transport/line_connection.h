#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "api/limits.h"
#include "api/rpc/dispatcher.h"
#include "api/transport/event_loop.h"
#include "api/transport/line_buffer.h"
#include "api/transport/pace.h"
#include "api/transport/roster.h"
#include "api/transport/socket/link.h"

namespace motord::api {

// Reads, runs and answers one line at a time, in the framing that a transport supplies. Nothing
// more is read until the answer is written, so the link holds back a client that floods or does not
// read; and each line takes its own turn of the loop, so none starves the others.
class LineConnection : public std::enable_shared_from_this<LineConnection> {
 public:
  struct Services {
    EventLoop* loop;
    const Dispatcher* dispatcher;
    std::shared_ptr<Roster> roster;
  };

  LineConnection(Services services, std::shared_ptr<Link> link)
      : services_(std::move(services)), link_(std::move(link)) {}
  LineConnection(const LineConnection&) = delete;
  LineConnection& operator=(const LineConnection&) = delete;
  virtual ~LineConnection() = default;

  // Enters the roster. The connection then lasts until it is closed.
  void open();
  void close();

 protected:
  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] Link& link() const { return *link_; }
  void serve_next();
  void received(std::string_view bytes, bool input_ended);
  void written();

 private:
  class LineSession;
  struct Outgoing {
    std::shared_ptr<const std::string> line;
    bool is_reply;
  };

  virtual void read() = 0;                          // Leads to received().
  virtual void write(const std::string& line) = 0;  // Frames it, and leads to written().

  void admit(const LineBuffer::Line& line);
  void run(std::string_view line);
  void refuse(const Error& error);
  void reply(std::string response);
  bool notify(std::shared_ptr<const std::string> line);
  void queue(Outgoing outgoing);

  Services services_;
  std::shared_ptr<Link> link_;
  std::shared_ptr<Session> session_;
  std::shared_ptr<LineConnection> self_while_open_;
  LineBuffer lines_{kMaxNewcomerLineBytes};
  Pace pace_{kMaxLinesPerSecond};
  std::deque<Outgoing> outbox_;  // The first is being written.
  std::size_t backlog_bytes_ = 0;
  std::size_t lines_taken_ = 0;
  bool input_ended_ = false;
  bool refused_ = false;
};

}  // namespace motord::api
