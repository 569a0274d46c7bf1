#include "api/client.h"

// clang-format off
#include <utility>  // Boost 1.74's Asio needs it first.
// clang-format on

#include <fmt/core.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <nlohmann/json.hpp>

#include "api/identity/address.h"
#include "api/identity/certificate.h"
#include "api/json_text.h"
#include "api/limits.h"
#include "api/transport/line_buffer.h"

namespace motord::api {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Lines over TCP or TLS, with a deadline.
class Client::Link {
 public:
  Link(const std::string& host, std::uint16_t port, std::chrono::milliseconds timeout)
      : address_(address_text(host, port)), timeout_(timeout) {
    const auto endpoints = tcp::resolver(io_).resolve(host, std::to_string(port),
                                                      tcp::resolver::numeric_service, error_);
    if (error_) {
      fail("cannot find", error_.message());
    }
    deadline_ = std::chrono::steady_clock::now() + timeout_;
    asio::async_connect(socket_, endpoints,
                        [this](const error_code& error, const tcp::endpoint&) { error_ = error; });
    await("cannot connect to");
    socket_.set_option(tcp::no_delay(true), error_);
  }

  // Trusts the fingerprint alone, so names and clocks do not matter.
  void start_tls(const std::string& sha256) {
    asio::ssl::context context(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    tls_ = std::make_unique<asio::ssl::stream<tcp::socket&>>(socket_, context);
    tls_->async_handshake(asio::ssl::stream_base::client,
                          [this](const error_code& error) { error_ = error; });
    await("cannot start TLS with");
    if (fingerprint(SSL_get0_peer_certificate(tls_->native_handle())) != sha256) {
      fail("will not trust",
           "its certificate is not the one that was paired; if the bench was set up afresh, pair "
           "again");
    }
  }

  // Starts the time allowed for this line and its answer.
  void send(const std::string& line) {
    if (!socket_.is_open()) {
      fail("cannot send to", "the connection was closed after an earlier failure");
    }
    deadline_ = std::chrono::steady_clock::now() + timeout_;
    on_stream([&](auto& stream) {
      asio::async_write(stream, asio::buffer(line),
                        [this](const error_code& error, std::size_t) { error_ = error; });
    });
    await("cannot send to");
  }

  std::string_view receive() {
    auto line = lines_.next();
    for (; !line; line = lines_.next()) {
      on_stream([&](auto& stream) {
        stream.async_read_some(asio::buffer(chunk_),
                               [this](const error_code& error, std::size_t size) {
                                 error_ = error;
                                 lines_.append({chunk_.data(), size});
                               });
      });
      await("no reply from");
    }
    if (line->too_long) {
      fail("bad reply from", fmt::format("it is over the limit of {} bytes", kMaxReplyBytes));
    }
    return line->text;
  }

  [[noreturn]] void fail(std::string_view action, std::string_view cause) {
    error_code ignored;
    socket_.close(ignored);
    io_.restart();
    io_.run();  // Lets a cancelled operation finish while its buffers exist.
    throw ConnectionError(fmt::format("{} {}: {}", action, address_, cause));
  }

 private:
  void on_stream(const auto& operation) {
    if (tls_) {
      operation(*tls_);
    } else {
      operation(socket_);
    }
  }

  void await(std::string_view action) {
    io_.restart();
    io_.run_until(deadline_);
    if (!io_.stopped()) {
      fail(action,
           fmt::format("timed out after {} s", std::chrono::duration<double>(timeout_).count()));
    }
    if (error_) {
      const bool closed =
          error_ == asio::error::eof || error_ == asio::ssl::error::stream_truncated;
      fail(action, closed ? "it closed the connection" : error_.message());
    }
  }

  std::string address_;
  std::chrono::milliseconds timeout_;
  std::chrono::steady_clock::time_point deadline_;
  asio::io_context io_{1};
  tcp::socket socket_{io_};
  std::unique_ptr<asio::ssl::stream<tcp::socket&>> tls_;
  error_code error_;
  std::array<char, std::size_t{64} << 10> chunk_{};
  LineBuffer lines_{kMaxReplyBytes};
};

Client::Client(const std::string& host, std::uint16_t port, std::chrono::milliseconds timeout)
    : link_(std::make_unique<Link>(host, port, timeout)) {}

Client::Client(const Pairing& pairing, const std::string& name, std::chrono::milliseconds timeout)
    : Client(pairing.host, pairing.port, timeout) {
  if (!pairing.sha256.empty()) link_->start_tls(pairing.sha256);
  if (!pairing.token.empty()) call("auth", {{"token", pairing.token}, {"name", name}});
}

Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

Json Client::call(std::string_view method) { return call(method, Json::object()); }

Json Client::call(std::string_view method, const Json& params) {
  std::string params_text;
  try {
    params_text = params.is_null() ? "{}" : params.dump();
  } catch (const Json::type_error&) {
    throw BadInput("a parameter holds text that is not UTF-8");
  }
  link_->send(fmt::format("{{\"jsonrpc\":\"2.0\",\"id\":{},\"method\":{},\"params\":{}}}\n",
                          ++last_id_, to_text(method), params_text));
  while (true) {
    const auto line = link_->receive();
    Json reply = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (reply.contains("method")) {
      continue;  // A notification.
    }
    if (reply.contains("result") && reply["id"] == last_id_) {
      return std::move(reply["result"]);
    }
    if (reply.contains("error") && (reply["id"] == last_id_ || reply["id"].is_null())) {
      Json& error = reply["error"];
      if (error.is_object() && error["code"].is_number_integer() && error["message"].is_string()) {
        throw Error(error["code"].get<int>(), error["message"].get<std::string>());
      }
    }
    link_->fail("bad reply from", quote(line) + " is not the JSON-RPC response that was due");
  }
}

}  // namespace motord::api
