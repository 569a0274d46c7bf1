#include "api/transport/web/web_socket.h"

// clang-format off
#include <utility>  // Boost 1.74's Asio needs it first.
// clang-format on

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "api/transport/loop_context.h"

namespace motord::api {
namespace {

namespace beast = boost::beast;

// A Link as the one kind of stream for which Beast is compiled.
class LinkStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;

  LinkStream(boost::asio::io_context& io, Link& link) : io_(&io), link_(&link) {}

  executor_type get_executor() noexcept { return io_->get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    std::span<char> room;
    for (const boost::asio::mutable_buffer buffer : beast::buffers_range_ref(buffers)) {
      if (room.empty()) room = {static_cast<char*>(buffer.data()), buffer.size()};
    }
    link_->read_some(room, [this, done = share(std::forward<Handler>(handler))](std::size_t size,
                                                                                Link::Input input) {
      has_read = true;
      (*done)(input == Link::Input::kMore ? beast::error_code() : boost::asio::error::eof, size);
    });
  }

  // A little at a time, so that a slow client's progress shows.
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    constexpr std::size_t kStepBytes = std::size_t{32} << 10;
    outgoing_.resize(std::min(boost::asio::buffer_size(buffers), kStepBytes));
    boost::asio::buffer_copy(boost::asio::buffer(outgoing_), buffers);
    link_->write(outgoing_, {}, [this, done = share(std::forward<Handler>(handler))] {
      has_written = true;
      (*done)(beast::error_code(), outgoing_.size());
    });
  }

  // Beast finds these two by name.
  friend void beast_close_socket(LinkStream& stream) { stream.link_->close(); }

  template <typename Handler>
  friend void async_teardown(beast::role_type, LinkStream& stream, Handler&& handler) {
    stream.link_->end_output();
    boost::asio::post(*stream.io_,
                      std::function<void()>([done = share(std::forward<Handler>(handler))] {
                        (*done)(beast::error_code());
                      }));
  }

  bool has_read = false;
  bool has_written = false;

 private:
  // Beast's handlers cannot be copied, and a std::function must be.
  template <typename Handler>
  static auto share(Handler&& handler) {
    return std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler));
  }

  boost::asio::io_context* io_;
  Link* link_;
  std::string outgoing_;
};

class WebSocketConnection : public LineConnection {
 public:
  WebSocketConnection(const Services& services, const std::shared_ptr<Link>& link)
      : LineConnection(services, link), loop_(services.loop), socket_(*loop_->context().io, *link) {
    socket_.auto_fragment(false);
    socket_.read_message_max(0);  // The limit on lines applies, and holds no more than a line.
  }

  void start(const WebSocketHandshake& handshake) {
    using beast::http::field;
    beast::websocket::request_type request(beast::http::verb::get, "/rpc", 11);
    request.set(field::host, "checked");
    request.set(field::connection, "upgrade");
    request.set(field::upgrade, "websocket");
    request.set(field::sec_websocket_version, handshake.version);
    if (!handshake.key.empty()) request.set(field::sec_websocket_key, handshake.key);
    socket_.set_option(beast::websocket::stream_base::decorator(
        [headers = handshake.response.headers](beast::websocket::response_type& response) {
          response.set(field::server, "motord");
          for (const auto& [name, value] : headers) response.set(name, value);
        }));
    open();
    writing_ = true;
    await_beat();
    socket_.async_accept(request, [this, self = shared_from_this()](beast::error_code error) {
      writing_ = false;
      received({}, error.failed());
    });
  }

 private:
  void read() override {
    reading_ = true;
    socket_.async_read_some(
        boost::asio::buffer(chunk_.data(), chunk_.size() - 1),
        [this, self = shared_from_this()](beast::error_code error, std::size_t size) {
          reading_ = false;
          // A message becomes one line. JSON treats CR just as it does LF.
          std::ranges::replace(std::span(chunk_).first(size), '\n', '\r');
          if (!error && socket_.is_message_done()) chunk_.at(size++) = '\n';
          received({chunk_.data(), size}, error.failed());
        });
  }

  void write(const std::string& line) override {
    spare_beats_ = std::max(spare_beats_, line.size() / kSlowestReaderBytesPerSecond);
    writing_ = true;
    socket_.async_write(boost::asio::buffer(line),
                        [this, self = shared_from_this()](beast::error_code, std::size_t) {
                          writing_ = false;
                          written();
                        });
  }

  void await_beat() {
    loop_->after(std::chrono::seconds(1), [this, weak = weak_from_this()] {
      if (const auto self = weak.lock(); self && session().is_open()) beat();
    });
  }

  // Beast's own idle timeout would blame the client while a slow method keeps us from reading its
  // pongs. Until we read again, it need only take what we write.
  void beat() {
    LinkStream& stream = socket_.next_layer();
    const bool has_read = std::exchange(stream.has_read, false);
    const bool has_written = std::exchange(stream.has_written, false);
    const bool is_alive = has_read || (!reading_ && (has_written || !writing_));
    unanswered_pings_ = is_alive || spare_beats_ > 0 ? 0 : unanswered_pings_ + 1;
    if (spare_beats_ > 0) --spare_beats_;
    if (unanswered_pings_ >= kMaxUnansweredPings) {
      close();
      return;
    }
    if (socket_.is_open() && !std::exchange(pinging_, true)) {
      socket_.async_ping(
          {}, [this, self = shared_from_this()](beast::error_code) { pinging_ = false; });
    }
    await_beat();
  }

  EventLoop* loop_;
  beast::websocket::stream<LinkStream, false> socket_;  // Without compression.
  std::array<char, std::size_t{16} << 10> chunk_{};
  int unanswered_pings_ = 0;
  std::size_t spare_beats_ = 0;
  bool reading_ = false;
  bool writing_ = false;
  bool pinging_ = false;
};

}  // namespace

void serve_web_socket(const LineConnection::Services& services, const std::shared_ptr<Link>& link,
                      const WebSocketHandshake& handshake) {
  std::make_shared<WebSocketConnection>(services, link)->start(handshake);
}

}  // namespace motord::api
