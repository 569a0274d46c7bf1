// What a client sends: bytes into lines, JSON and the daemon's methods; also a pairing string, and
// a browser's Host, Origin and path on three lines.

#include <nlohmann/json.hpp>

#include "api/identity/pairing.h"
#include "api/json_text.h"
#include "api/transport/line_buffer.h"
#include "api/transport/web/site.h"
#include "daemon/methods/method_examples.h"
#include "daemon/settings/setting_values.h"
#include "tests/fuzz/socketless_daemon.h"

namespace motord::fuzz {
namespace {

Texts request_seeds() {
  Texts seeds{"motord://a-B_1@[fe80::1%eth0]:7310?sha256=" + std::string(64, 'c'),
              "bench.local:7311\nhttp://bench.local:7311\n/rpc",
              "[::1]:7311\nhttp://[::1]:7311\n/rpc?x",
              R"([{"jsonrpc":"2.0","id":"a","method":"stop"},{"jsonrpc":"2.0","method":"status"}])",
              R"({"jsonrpc":"2.0","id":1,"method":"config.get","params":{"describe":true}})"};
  for (const std::string params :
       {R"("points":1,"to_s":1)", R"("from_tick":5,"limit":3)", R"("encoding":"csv","limit":3)",
        R"("encoding":"chunks","follow":true,"to_tick":99)"}) {
    seeds.push_back(R"({"jsonrpc":"2.0","id":1,"method":"log.read","params":{)" + params + "}}");
  }
  for (const auto& [method, params, result] : kMethodExamples) {
    const Json request{
        {"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", Json::parse(params)}};
    seeds.push_back(request.dump() + "\r\n");
  }
  return seeds;
}

Texts buffered_lines(std::string_view input, std::size_t piece_bytes, std::size_t limit) {
  api::LineBuffer buffer(limit);
  Texts lines;
  const std::string bytes = std::string(input) + "\n";
  for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
    buffer.append(std::string_view(bytes).substr(at, piece_bytes));
    while (const auto line = buffer.next()) {
      require(line->too_long || line->text.size() <= limit, "a line is within its limit");
      lines.emplace_back(line->too_long ? "" : line->text);
    }
  }
  return lines;
}

bool test_pairing(std::string_view input) {
  api::Pairing pairing;
  if (!accepts<api::BadInput>([&] { pairing = api::parse_pairing(input); })) return false;
  require(api::parse_pairing(api::pairing_text(pairing)) == pairing,
          "a pairing comes back the same");
  return true;
}

bool test_site(const Texts& lines) {
  if (lines.size() != 3) return false;
  const api::WebResponse response = api::Site{.machine_name = "bench"}.respond(
      {.target = lines[2], .host = lines[0], .origin = lines[1], .upgrade = true});
  for (const auto& [name, value] : response.headers) {
    require(std::ranges::none_of(value, [](unsigned char letter) { return letter < ' '; }),
            "no header has a control character", value);
  }
  if (response.status != api::WebResponse::kOpenWebSocket) return false;
  require(api::lowercased(lines[1]) == api::lowercased("http://" + lines[0]),
          "only the dashboard's own origin gets a WebSocket");
  return true;
}

class FuzzSession final : public api::Session {
 public:
  explicit FuzzSession(api::EventLoop& loop) : Session("fuzzer"), loop_(loop) {}
  void post(std::function<void()> task) override { loop_.post(std::move(task)); }
  bool notify(std::shared_ptr<const std::string> line) override {
    require(Json::accept(*line), "a notification is JSON", *line);
    return true;
  }
  [[nodiscard]] bool is_open() const override { return true; }

 private:
  api::EventLoop& loop_;
};

void require_proper_reply(const std::string& text) {
  require(text.find('\n') == std::string::npos, "a reply is one line", text);
  const Json parsed = Json::parse(text);
  for (const Json& reply : parsed.is_array() ? parsed : Json::array({parsed})) {
    require(reply.contains("id") && reply.contains("result") != reply.contains("error"),
            "a reply has an id, and a result or an error", text);
    require(reply.value("/error/code"_json_pointer, 0) != api::kInternalError,
            "no request causes an internal error", text);
  }
}

// A request that is never answered keeps the ticks going until the limit on time.
void test_methods(const Texts& requests) {
  if (requests.front().find("log.read") != std::string::npos) SocketlessDaemon::record_a_run();
  const auto daemon = std::make_unique<SocketlessDaemon>();
  const auto session = std::make_shared<FuzzSession>(daemon->loop);
  std::function<void(std::size_t)> send = [&](std::size_t i) {
    if (i == requests.size()) {
      daemon->loop.stop();
      return;
    }
    const Settings before = daemon->settings.current();
    daemon->dispatcher.dispatch(requests[i], session, [&, i, before](const std::string& reply) {
      if (!reply.empty()) require_proper_reply(reply);
      if (reply.starts_with('{') && Json::parse(reply).contains("error")) {
        require(all_values(daemon->settings.current()) == all_values(before),
                "a refused request changes no setting", reply);
      }
      daemon->loop.post([&, i] { send(i + 1); });
    });
    daemon->run_tick();
  };
  daemon->loop.post([&] { send(0); });
  daemon->loop.run();
}

bool test_requests(std::string_view input) {
  require(buffered_lines(input, 1 + input.size() % 7, 40) == buffered_lines(input, 4096, 40),
          "lines do not depend on how the bytes arrive");
  const Texts lines = buffered_lines(input, 4096, input.size());
  Texts requests;
  for (const std::string& line : lines) {
    Json value;
    if (!accepts<api::BadInput>([&] { value = api::parse_json(line); })) continue;
    require(api::parse_json(api::to_text(value)) == value, "JSON comes back the same");
    if (value.is_structured()) requests.push_back(line);
  }
  if (!requests.empty()) test_methods(requests);
  return test_pairing(input) || test_site(lines) || !requests.empty();
}

}  // namespace

Target requests_target() { return {request_seeds, test_requests}; }

}  // namespace motord::fuzz
