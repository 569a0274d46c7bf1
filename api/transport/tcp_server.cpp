#include "api/transport/tcp_server.h"

#include <array>

#include "api/transport/line_connection.h"

namespace motord::api {
namespace {

class TcpConnection : public LineConnection {
 public:
  using LineConnection::LineConnection;

  void start() {
    open();
    link().negotiate([this, self = shared_from_this()](bool ready) {
      session().origin = link().origin;
      received({}, !ready);
    });
  }

 private:
  void read() override {
    link().read_some(
        chunk_, [this, self = shared_from_this()](std::size_t size, Link::Input input) {
          // The end of input also ends a last line that has no newline.
          received(input == Link::Input::kEnded ? "\n" : std::string_view(chunk_.data(), size),
                   input != Link::Input::kMore);
        });
  }

  void write(const std::string& line) override {
    link().write(line, "\n", [this, self = shared_from_this()] { written(); });
  }

  std::array<char, std::size_t{16} << 10> chunk_{};
};

}  // namespace

TcpServer::TcpServer(EventLoop& loop, Dispatcher& dispatcher, const ServerConfig& config)
    : Listener(
          loop, config,
          [services = LineConnection::Services{&loop, &dispatcher, config.roster_or_own(loop)}](
              const std::shared_ptr<Link>& link) {
            std::make_shared<TcpConnection>(services, link)->start();
          }) {}

}  // namespace motord::api
