#include "api/transport/socket/listener.h"

// clang-format off
#include <utility>  // Boost 1.74's Asio needs it first.
// clang-format on

#include <fcntl.h>
#include <netinet/tcp.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <stdexcept>
#include <vector>

#include "api/error.h"
#include "api/identity/address.h"
#include "api/transport/loop_context.h"

namespace motord::api {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

namespace {

// A child process must not keep the port or a client's link open.
void close_on_exec(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

// So that a client whose link was cut gives up its seat after a minute, not after two hours.
void probe_when_silent(tcp::socket& socket) {
  error_code ignored;
  socket.set_option(tcp::socket::keep_alive(true), ignored);
  for (const auto& [option, value] :
       {std::pair{TCP_KEEPIDLE, 30}, std::pair{TCP_KEEPINTVL, 10}, std::pair{TCP_KEEPCNT, 3}}) {
    ::setsockopt(socket.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
  }
}

asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

std::unique_ptr<asio::ssl::context> make_server_context(const TlsIdentity& identity) {
  auto context = std::make_unique<asio::ssl::context>(asio::ssl::context::tls_server);
  context->use_certificate_chain(asio::buffer(identity.certificate_pem));
  context->use_private_key(asio::buffer(identity.key_pem), asio::ssl::context::pem);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(context->native_handle(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context->native_handle(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context->native_handle(), 0);
  return context;
}

// Repeats a socket's first failure in each direction. Once an operation has failed, Asio makes the
// next one wait for news from epoll, and of a dead socket none ever comes.
class SocketStream {
 public:
  using executor_type = tcp::socket::executor_type;
  using lowest_layer_type = tcp::socket::lowest_layer_type;

  explicit SocketStream(tcp::socket& socket) : socket_(&socket) {}

  executor_type get_executor() { return socket_->get_executor(); }
  lowest_layer_type& lowest_layer() { return socket_->lowest_layer(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    attempt(read_failure_, std::forward<Handler>(handler),
            [&](auto done) { socket_->async_read_some(buffers, std::move(done)); });
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    attempt(write_failure_, std::forward<Handler>(handler),
            [&](auto done) { socket_->async_write_some(buffers, std::move(done)); });
  }

 private:
  template <typename Handler, typename Start>
  void attempt(error_code& failure, Handler handler, Start start) {
    if (failure) {
      asio::post(get_executor(),
                 [failure, handler = std::move(handler)]() mutable { handler(failure, 0); });
      return;
    }
    start([&failure, handler = std::move(handler)](const error_code& error,
                                                   std::size_t size) mutable {
      if (error) failure = error;
      handler(error, size);
    });
  }

  tcp::socket* socket_;
  error_code read_failure_;
  error_code write_failure_;
};

// A socket that speaks TLS if its first byte does, and plain text otherwise.
class SocketLink : public Link, public std::enable_shared_from_this<SocketLink> {
 public:
  SocketLink(tcp::socket socket, std::shared_ptr<asio::ssl::context> context)
      : socket_(std::move(socket)), context_(std::move(context)) {}

  void negotiate(std::function<void(bool)> done) override {
    socket_.async_receive(asio::buffer(&first_byte_, 1), tcp::socket::message_peek,
                          [this, self = shared_from_this(), done = std::move(done)](
                              const error_code& error, std::size_t) {
                            constexpr char kTlsHandshake = 0x16;
                            const bool is_open = !error && socket_.is_open();
                            if (is_open && context_ && first_byte_ == kTlsHandshake) {
                              shake_hands(done);
                            } else {
                              done(is_open);
                            }
                          });
  }

  void read_some(std::span<char> room, std::function<void(std::size_t, Input)> done) override {
    if (!std::exchange(has_written_, false)) acknowledge_input();
    Handler handler = [self = shared_from_this(), done = std::move(done)](const error_code& error,
                                                                          std::size_t size) {
      const Input ending = error == asio::error::eof ? Input::kEnded : Input::kFailed;
      done(size, error ? ending : Input::kMore);
    };
    if (tls_) {
      tls_->async_read_some(asio::buffer(room.data(), room.size()), std::move(handler));
    } else {
      stream_.async_read_some(asio::buffer(room.data(), room.size()), std::move(handler));
    }
  }

  void write(std::string_view head, std::string_view tail, std::function<void()> done) override {
    has_written_ = true;
    const std::array<asio::const_buffer, 2> parts{asio::buffer(head), asio::buffer(tail)};
    Handler handler = [self = shared_from_this(), done = std::move(done)](const error_code&,
                                                                          std::size_t) { done(); };
    if (tls_) {
      asio::async_write(*tls_, parts, std::move(handler));
    } else {
      asio::async_write(stream_, parts, std::move(handler));
    }
  }

  void end_output() override {
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
  }

  void close() override {
    error_code ignored;
    socket_.close(ignored);
    if (const auto closed = std::exchange(on_close, nullptr)) closed();
  }

 private:
  using Handler = std::function<void(const error_code&, std::size_t)>;

  // With no reply to carry its acknowledgement, the kernel would wait 40 ms to send one. So would
  // the next request of a client without TCP_NODELAY, and that may be a stop.
  void acknowledge_input() {
    const int on = 1;
    ::setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  }

  void shake_hands(const std::function<void(bool)>& done) {
    tls_.emplace(stream_, *context_)
        .async_handshake(asio::ssl::stream_base::server,
                         [this, self = shared_from_this(), done](const error_code& error) {
                           origin.encrypted = !error;
                           done(!error);
                         });
  }

  tcp::socket socket_;
  SocketStream stream_{socket_};
  std::shared_ptr<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<SocketStream&>> tls_;
  char first_byte_ = 0;
  bool has_written_ = false;  // Since the last read began.
};

}  // namespace

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(EventLoop& loop, tcp::endpoint endpoint, const std::optional<TlsIdentity>& identity,
           Admit admit)
      : loop_(&loop),
        admit_(std::move(admit)),
        tls_(identity ? make_server_context(*identity) : nullptr),
        acceptor_(*loop_->context().io) {
    error_code error;
    acceptor_.open(endpoint.protocol(), error);
    // A kernel may have no IPv6.
    if (error && endpoint.address().is_unspecified()) endpoint.address(asio::ip::address_v4::any());
    if (error) acceptor_.open(endpoint.protocol());
    close_on_exec(acceptor_.native_handle());
    if (endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
  }

  [[nodiscard]] tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }

  void accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept(
        peer_, [self = shared_from_this()](const error_code& error, tcp::socket socket) {
          if (error) {
            // Errors such as running out of descriptors last a while, and retrying at once would
            // spin.
            self->loop_->after(std::chrono::milliseconds(100), [self] { self->accept(); });
          } else if (self->acceptor_.is_open()) {
            self->take(std::move(socket));
            self->accept();
          }
        });
  }

  void close() {
    error_code ignored;
    acceptor_.close(ignored);
    for (const auto& weak : links_) {
      if (const auto link = weak.lock()) link->close();
    }
  }

 private:
  void take(tcp::socket socket) {
    close_on_exec(socket.native_handle());
    error_code ignored;
    socket.set_option(tcp::no_delay(true), ignored);
    probe_when_silent(socket);

    const auto link = std::make_shared<SocketLink>(std::move(socket), tls_);
    std::erase_if(links_, [](const auto& weak) { return weak.expired(); });
    links_.push_back(link);
    const auto address = unmapped(peer_.address());
    link->peer = address_text(address.to_string(), peer_.port());
    link->origin = {.host = address.to_string(), .loopback = address.is_loopback()};
    admit_(link);
  }

  EventLoop* loop_;
  Admit admit_;
  std::shared_ptr<asio::ssl::context> tls_;
  tcp::acceptor acceptor_;
  tcp::endpoint peer_;
  std::vector<std::weak_ptr<Link>> links_;
};

std::shared_ptr<Roster> ServerConfig::roster_or_own(EventLoop& loop) const {
  if (roster) return roster;
  auto own = Roster::create(loop);
  own->trust_everyone();
  return own;
}

Listener::Listener(EventLoop& loop, const ServerConfig& config, Admit admit) {
  const std::string refusal =
      "cannot listen on " + address_text(config.address, config.port) + ": ";
  error_code bad_address;
  const auto address = asio::ip::make_address(config.address, bad_address);
  if (bad_address) throw BadInput(refusal + "the address must be an IP address such as 127.0.0.1");
  try {
    acceptor_ = std::make_shared<Acceptor>(loop, tcp::endpoint(address, config.port), config.tls,
                                           std::move(admit));
  } catch (const boost::system::system_error& error) {
    if (error.code() != asio::error::address_in_use)
      throw std::runtime_error(refusal + error.code().message());
    throw PortInUse(refusal +
                    "the port is already in use; stop the other program or choose another port");
  }
  acceptor_->accept();
}

Listener::~Listener() { acceptor_->close(); }

std::string Listener::address() const { return acceptor_->endpoint().address().to_string(); }
std::uint16_t Listener::port() const { return acceptor_->endpoint().port(); }

}  // namespace motord::api
