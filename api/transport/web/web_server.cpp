#include "api/transport/web/web_server.h"

// clang-format off
#include <utility>  // Boost 1.74's Asio needs it first.
// clang-format on

#include <fmt/core.h>

#include <array>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <map>

#include "api/identity/address.h"
#include "api/transport/socket/crowding.h"
#include "api/transport/web/site.h"
#include "api/transport/web/web_socket.h"

namespace motord::api {
namespace {

namespace http = boost::beast::http;

// The HTTP connections. They stay out of the roster, so that none can displace an API client.
class Lobby {
 public:
  using Clock = std::chrono::steady_clock;

  // Starts the link's time afresh, and returns the ticket with which it leaves.
  std::uint64_t enter(const std::shared_ptr<Link>& link) {
    if (guests_.size() >= kMaxHttpConnections) {
      IdsByHost by_host;
      for (const auto& [ticket, guest] : guests_)
        by_host[guest.link->origin.host].push_back(ticket);
      close(oldest_of_busiest_host(by_host));
    }
    guests_.emplace(++last_ticket_, Guest{link, Clock::now()});
    return last_ticket_;
  }

  // False if the link has been closed meanwhile.
  bool leave(std::uint64_t ticket) { return guests_.erase(ticket) > 0; }

  void close_overdue() {
    while (!guests_.empty() && Clock::now() - guests_.begin()->second.entered > kTimeForHttpStep)
      close(guests_.begin()->first);
  }

 private:
  struct Guest {
    std::shared_ptr<Link> link;
    Clock::time_point entered;
  };

  void close(std::uint64_t ticket) { guests_.extract(ticket).mapped().link->close(); }

  std::map<std::uint64_t, Guest> guests_;  // Oldest first.
  std::uint64_t last_ticket_ = 0;
};

struct WebContext {
  LineConnection::Services services;
  bool require_tls = false;
  Lobby lobby;
};

// Answers one request at a time. It lasts while a read or a write is pending.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(std::shared_ptr<WebContext> context, std::shared_ptr<Link> link)
      : context_(std::move(context)),
        link_(std::move(link)),
        ticket_(context_->lobby.enter(link_)) {}
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection() { context_->lobby.leave(ticket_); }

  void start() {
    link_->on_close = [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->context_->lobby.leave(self->ticket_);
    };
    link_->negotiate([self = shared_from_this()](bool ready) {
      if (ready) self->await_request();
    });
  }

 private:
  using Request = http::request<http::empty_body>;

  [[nodiscard]] bool restart_clock() {
    if (!context_->lobby.leave(ticket_)) return false;
    ticket_ = context_->lobby.enter(link_);
    return true;
  }

  void read(void (HttpConnection::*next)()) {
    link_->read_some(chunk_,
                     [self = shared_from_this(), next](std::size_t size, Link::Input input) {
                       self->input_.append(self->chunk_.data(), size);
                       if (input == Link::Input::kMore) std::invoke(next, *self);
                     });
  }

  void await_request() {
    constexpr std::string_view kBlankLine = "\r\n\r\n";
    const auto end = input_.find(kBlankLine, searched_);
    const std::size_t size = end == std::string::npos ? input_.size() : end + kBlankLine.size();
    if (size > kMaxHttpHeadBytes) {
      send(refuse_unreadable(431,
                             fmt::format("The request's headers are over the limit of {} bytes. "
                                         "Clear this address's cookies.",
                                         kMaxHttpHeadBytes)));
    } else if (end != std::string::npos) {
      searched_ = 0;
      parse(size);
    } else if (input_.starts_with('{') || input_.starts_with('[')) {
      send(refuse_unreadable(400, "This is the dashboard's port. The API is on the one below."));
    } else {
      searched_ = size - std::min(size, kBlankLine.size());
      read(&HttpConnection::await_request);
    }
  }

  void parse(std::size_t size) {
    http::request_parser<http::empty_body> parser;
    parser.header_limit(kMaxHttpHeadBytes);
    boost::beast::error_code error;
    parser.put(boost::asio::buffer(input_.data(), size), error);
    input_.erase(0, size);
    if (error) {
      send(refuse_unreadable(400,
                             fmt::format("The request is not understood: {}.", error.message())));
    } else {
      // A body is never read, so nothing after one can be.
      answer(parser.get(), parser.is_done() && parser.get().version() == 11 && parser.keep_alive());
    }
  }

  void answer(const Request& request, bool keep_alive) {
    const auto header = [&](http::field name) {
      return request.count(name) == 1 ? std::string(request[name]) : std::string();
    };
    const Site site{machine_name(), context_->require_tls,
                    !context_->services.roster->trusts_everyone()};
    WebResponse response = site.respond({.method = std::string(request.method_string()),
                                         .target = std::string(request.target()),
                                         .host = header(http::field::host),
                                         .origin = request.count(http::field::origin) > 0
                                                       ? std::optional(header(http::field::origin))
                                                       : std::nullopt,
                                         .if_none_match = header(http::field::if_none_match),
                                         .upgrade = boost::beast::websocket::is_upgrade(request),
                                         .client = link_->origin});
    if (response.status != WebResponse::kOpenWebSocket) {
      send(std::move(response), keep_alive, request.method() != http::verb::head);
    } else if (!input_.empty()) {
      send(refuse_unreadable(400, "Wait for the WebSocket to open before sending on it."));
    } else if (context_->lobby.leave(ticket_)) {
      serve_web_socket(context_->services, link_,
                       {header(http::field::sec_websocket_key),
                        header(http::field::sec_websocket_version), std::move(response)});
    }
  }

  void send(WebResponse response, bool keep_alive = false, bool with_body = true) {
    if (!restart_clock()) return;
    response_ = std::move(response);
    const auto status = static_cast<http::status>(response_.status);
    head_ = fmt::format("HTTP/1.1 {} {}\r\n", response_.status,
                        std::string(http::obsolete_reason(status)));
    for (const auto& [name, value] : response_.headers)
      head_ += fmt::format("{}: {}\r\n", name, value);
    if (status != http::status::not_modified)
      head_ += fmt::format("Content-Length: {}\r\n", response_.body().size());
    head_ += keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
    link_->write(head_, with_body ? response_.body() : "", [self = shared_from_this(), keep_alive] {
      if (!keep_alive) {
        self->link_->end_output();
        self->discard_input();
      } else if (self->restart_clock()) {
        self->await_request();
      }
    });
  }

  // Closing with input unread could lose the response.
  void discard_input() {
    input_.clear();
    read(&HttpConnection::discard_input);
  }

  std::shared_ptr<WebContext> context_;
  std::shared_ptr<Link> link_;
  std::uint64_t ticket_;
  std::array<char, 4096> chunk_{};
  std::string input_;
  std::size_t searched_ = 0;  // No blank line starts before this in the input.
  WebResponse response_;
  std::string head_;
};

Listener::Admit admit_browsers(const LineConnection::Services& services, bool require_tls) {
  const auto context = std::make_shared<WebContext>(WebContext{services, require_tls});
  services.loop->every(std::chrono::milliseconds(500), [weak = std::weak_ptr(context)] {
    if (const auto alive = weak.lock()) alive->lobby.close_overdue();
  });
  return [context](const std::shared_ptr<Link>& link) {
    std::make_shared<HttpConnection>(context, link)->start();
  };
}

}  // namespace

WebServer::WebServer(EventLoop& loop, Dispatcher& dispatcher, const ServerConfig& config,
                     bool require_tls)
    : Listener(loop, config,
               admit_browsers({&loop, &dispatcher, config.roster_or_own(loop)}, require_tls)) {}

}  // namespace motord::api
