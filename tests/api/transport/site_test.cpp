#include "api/transport/web/site.h"

#include <rapidcheck.h>

#include <algorithm>

#include "api/transport/web/assets.h"
#include "tests/api/support.h"

namespace motord::api {
namespace {

constexpr int kOpened = WebResponse::kOpenWebSocket;

Site open_site() { return {.machine_name = "Bench.lab.example"}; }
Site guarded_site() { return {"bench", true, true}; }

// As a page that was loaded from this host would send it.
WebRequest upgrade_at(const std::string& host, bool encrypted = false) {
  return {.target = "/rpc",
          .host = host,
          .origin = (encrypted ? "https://" : "http://") + host,
          .upgrade = true,
          .client = {.loopback = true, .encrypted = encrypted}};
}

std::string header_of(const WebResponse& response, const std::string& name) {
  const auto found =
      std::ranges::find(response.headers, name, &std::pair<std::string, std::string>::first);
  return found == response.headers.end() ? "" : found->second;
}

// Pieces that come close to the names that are allowed.
rc::Gen<std::string> host_like_text() {
  const auto piece = rc::gen::element<std::string>(
      "localhost", "bench", ".local", "127.0.0.1", "[::1]", ":7311", ":", ".", "@", "/", "[", "]",
      "evil.example", "1", "-", " ", ";", "\r\n", std::string(1, '\0'));
  return rc::gen::map(rc::gen::resize(4, rc::gen::container<std::vector<std::string>>(piece)),
                      [](const std::vector<std::string>& pieces) {
                        std::string text;
                        for (const auto& each : pieces) text += each;
                        return text;
                      });
}

TEST(Site, AnswersToItsOwnNamesOnAnyPort) {
  for (const char* host :
       {"localhost", "LOCALHOST:9000", "127.0.0.1:7311", "192.0.2.7:1", "[::1]:7311",
        "[2001:db8::1]", "bench:7311", "bench.local.:7311", "bench.lab.example:7311"}) {
    EXPECT_EQ(open_site().respond(upgrade_at(host)).status, kOpened) << host;
  }
  for (const char* host : {"evil.example", "localhost.evil.example:7311", "127.0.0.1.evil.example",
                           "bench.evil.example", "other.local"}) {
    const WebResponse response = open_site().respond(upgrade_at(host));
    EXPECT_EQ(response.status, 403) << host;
    EXPECT_THAT(response.message, HasSubstr("IP address"));
  }
  for (const char* host :
       {"", ":7311", "::1", "[bench]", "a@localhost", "localhost:x", "localhost; x"}) {
    EXPECT_EQ(open_site().respond(upgrade_at(host)).status, 400) << host;
  }
}

TEST(Site, AnotherNameNeedsBothTlsAndAToken) {
  EXPECT_EQ(guarded_site().respond(upgrade_at("pi3.lab.example:7311", true)).status, kOpened);
  EXPECT_EQ(open_site().respond(upgrade_at("pi3.lab.example:7311", true)).status, 403);
  EXPECT_THAT(guarded_site().respond(upgrade_at("pi3.lab.example:7311")).message,
              HasSubstr("https://pi3.lab.example:7311/"));
}

TEST(Site, AnOriginMustMatchInSchemeNameAndPort) {
  WebRequest request = upgrade_at("localhost:7311");
  for (const char* origin : {"", "null", "https://localhost:7311", "http://localhost:8888",
                             "http://localhost", "http://localhost:7311.evil.example"}) {
    request.origin = origin;
    EXPECT_EQ(open_site().respond(request).status, 403) << origin;
  }
  request.origin.reset();
  EXPECT_EQ(open_site().respond(request).status, kOpened);
}

TEST(Site, NoOtherSiteOpensTheSocket) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = *host_like_text();
    for (const std::string& host :
         {text + "evil.example", text + "evil.example:7311", "evil.example" + text}) {
      RC_ASSERT(open_site().respond(upgrade_at(host)).status >= 400);
    }
    WebRequest request = upgrade_at("localhost:7311");
    request.origin = "http://" + text;
    RC_ASSERT((open_site().respond(request).status == kOpened) == (text == request.host));
    request.origin = "http://localhost:7311" + text;
    RC_ASSERT((open_site().respond(request).status == kOpened) == text.empty());
  }));
}

TEST(Site, EveryResponseIsGuardedAndNoHostAddsToIt) {
  EXPECT_TRUE(rc::check([](bool loopback, bool encrypted, bool upgrade) {
    const WebResponse response = guarded_site().respond(
        {.target = *rc::gen::element<std::string>("/rpc", "/vendor/dygraph.js", "/none", ""),
         .host = *rc::gen::element<std::string>("", "localhost") + *host_like_text(),
         .upgrade = upgrade,
         .client = {.loopback = loopback, .encrypted = encrypted}});
    RC_ASSERT(header_of(response, "X-Frame-Options") == "DENY");
    RC_ASSERT(std::ranges::count(header_of(response, "Content-Security-Policy"), ';') == 7);
    for (const auto& header : response.headers)
      RC_ASSERT(header.second.find_first_of("\r\n@") == std::string::npos);
    if (!loopback && !encrypted) RC_ASSERT(response.status >= 307);
  }));
}

TEST(Site, ServesEveryAssetAndNothingElse) {
  ASSERT_GE(web_assets().size(), 2);
  for (const WebAsset& asset : web_assets()) {
    WebRequest request{.target = "/" + std::string(asset.path) + "?v=1", .host = "localhost"};
    const WebResponse response = open_site().respond(request);
    EXPECT_EQ(response.body(), asset.bytes);
    EXPECT_THAT(header_of(response, "Content-Type"), HasSubstr("/"));
    request.if_none_match = "\"old\", W/" + header_of(response, "ETag");
    EXPECT_EQ(open_site().respond(request).status, 304);
    request.if_none_match = "\"old\"";
    EXPECT_EQ(open_site().respond(request).status, 200);
  }
  for (const char* target : {"", "vendor/dygraph.js", "/vendor", "/vendor/../vendor/dygraph.js"}) {
    EXPECT_EQ(open_site().respond({.target = target, .host = "localhost"}).status, 404) << target;
  }
}

}  // namespace
}  // namespace motord::api
