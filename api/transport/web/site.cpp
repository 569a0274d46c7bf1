#include "api/transport/web/site.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "api/schema.h"
#include "api/transport/web/assets.h"

namespace motord::api {
namespace {

bool is_address(int family, const std::string& text) {
  in6_addr address{};
  return text.find('\0') == std::string::npos && ::inet_pton(family, text.c_str(), &address) == 1;
}

// The name or bracketed address in a Host header. What passes is safe to put in a response.
std::optional<std::string> name_in_host(const std::string& host) {
  std::string name = lowercased(host);
  if (const auto last = name.find_last_not_of("0123456789");
      last != std::string::npos && name[last] == ':') {
    name.resize(last);
  }
  if (name.starts_with('[') && name.ends_with(']')) {
    return is_address(AF_INET6, name.substr(1, name.size() - 2)) ? std::optional(name)
                                                                 : std::nullopt;
  }
  if (name.ends_with('.')) name.pop_back();
  const bool is_name =
      !name.empty() &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos;
  return is_name ? std::optional(name) : std::nullopt;
}

// Whoever owns any other name can point it at this machine, and make their page our own origin.
// The port is free to differ, as it does through a tunnel.
bool names_this_machine(const std::string& name, const std::string& machine_name) {
  const std::string full = lowercased(machine_name);
  const std::string first = full.substr(0, full.find('.'));
  return name.starts_with('[') || is_address(AF_INET, name) || name == "localhost" ||
         name == full || name == first || name == first + ".local";
}

WebResponse web_refusal(int status, const std::string& message) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, message + "\n"};
}

// Safari does not count a page's own WebSocket as 'self', so the policy names it.
WebResponse guarded(WebResponse response, const std::string& socket_source) {
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy",
        fmt::format(
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
            "connect-src 'self'{}; frame-ancestors 'none'; base-uri 'none'; "
            "form-action 'none'",
            socket_source)},
       {"X-Frame-Options", "DENY"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "no-referrer"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Cache-Control", "no-cache"}});
  return response;
}

// Every browser sends an Origin, and a page can neither drop nor choose it. Any other program could
// send whichever it liked, so demanding one of it would keep nobody out.
WebResponse respond_at_rpc(const WebRequest& request) {
  const std::string own = (request.client.encrypted ? "https://" : "http://") + request.host;
  if (request.origin && lowercased(*request.origin) != lowercased(own))
    return web_refusal(403, "Only the dashboard's own page may use the API: Origin must be " + own);
  if (!request.upgrade) return web_refusal(400, "/rpc is a WebSocket.");
  return {WebResponse::kOpenWebSocket};
}

WebResponse respond_at_path(const WebRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") {
    WebResponse response =
        web_refusal(405, "Only GET and HEAD work here. The API is the WebSocket at /rpc.");
    response.headers.emplace_back("Allow", "GET, HEAD");
    return response;
  }
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/rpc") return respond_at_rpc(request);
  const WebAsset* asset =
      path.starts_with('/') ? find_web_asset(path == "/" ? "index.html" : path.substr(1)) : nullptr;
  if (asset == nullptr) return web_refusal(404, "There is no such page. The dashboard is at /.");
  const std::string tag = fmt::format("\"{}\"", asset->digest);
  if (request.if_none_match == "*" || request.if_none_match.find(tag) != std::string::npos)
    return {304, {{"ETag", tag}}};
  return {.headers = {{"Content-Type", std::string(asset->media_type)}, {"ETag", tag}},
          .file = asset->bytes};
}

}  // namespace

WebResponse refuse_unreadable(int status, const std::string& message) {
  return guarded(web_refusal(status, message), "");
}

WebResponse Site::respond(const WebRequest& request) const {
  const auto name = name_in_host(request.host);
  if (!name) return refuse_unreadable(400, "The request needs one Host, as NAME or NAME:PORT.");
  const bool encrypted = request.client.encrypted;
  if (require_tls && !request.client.loopback && !encrypted) {
    const std::string secure = fmt::format("https://{}/", request.host);
    WebResponse response =
        web_refusal(request.upgrade ? 403 : 307, "Other machines must use TLS: open " + secure);
    if (!request.upgrade) response.headers.emplace_back("Location", secure);
    return guarded(std::move(response), "");
  }
  // A lab's own names work over TLS: under a hostile name our certificate stops the browser, and
  // that name's page has no token.
  if (!(encrypted && require_token) && !names_this_machine(*name, machine_name)) {
    return guarded(
        web_refusal(
            403,
            fmt::format("motord does not answer to the name {}, which another site could control. "
                        "Use the bench's IP address, its .local name or localhost{}.",
                        *name, require_token ? ", or open https://" + request.host + "/" : "")),
        "");
  }
  // A policy has no way to write an IPv6 address.
  return guarded(respond_at_path(request),
                 name->starts_with('[') ? "" : (encrypted ? " wss://" : " ws://") + request.host);
}

}  // namespace motord::api
