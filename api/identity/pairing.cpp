#include "api/identity/pairing.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "api/error.h"
#include "api/identity/address.h"
#include "api/schema.h"

namespace motord::api {
namespace {

constexpr std::string_view kPairingScheme = "motord://";
constexpr std::string_view kPairingQuery = "?sha256=";

void require_of_pairing(bool holds, const char* flaw) {
  if (holds) return;
  throw BadInput(std::string("the pairing string ") + flaw +
                 "; copy the whole line that `motorctl pair` prints");
}

bool is_word_with(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           marks.find(letter) != std::string_view::npos;
  });
}

std::string parse_fingerprint(std::string_view query) {
  require_of_pairing(query.starts_with(kPairingQuery), "has something other than sha256 after ?");
  std::string hex = lowercased(query.substr(kPairingQuery.size()));
  require_of_pairing(
      hex.size() == 64 && hex.find_first_not_of("0123456789abcdef") == std::string::npos,
      "needs 64 hex digits after sha256=");
  return hex;
}

}  // namespace

std::string pairing_text(const Pairing& pairing) {
  return std::string(kPairingScheme) + pairing.token + "@" +
         address_text(pairing.host, pairing.port) +
         (pairing.sha256.empty() ? "" : std::string(kPairingQuery) + pairing.sha256);
}

Pairing parse_pairing(std::string_view text) {
  text = trimmed(text);
  require_of_pairing(text.starts_with(kPairingScheme), "must start with motord://");
  text.remove_prefix(kPairingScheme.size());
  Pairing pairing;
  if (const auto query = text.find('?'); query != std::string_view::npos) {
    pairing.sha256 = parse_fingerprint(text.substr(query));
    text = text.substr(0, query);
  }
  const auto at = text.find('@');
  pairing.token = text.substr(0, at);
  require_of_pairing(at != std::string_view::npos && is_token_text(pairing.token),
                     "needs a token before @");
  text.remove_prefix(at + 1);

  const auto colon = text.rfind(':');
  const auto port = text.substr(colon + 1);
  const auto parsed = std::from_chars(port.begin(), port.end(), pairing.port);
  require_of_pairing(
      colon != std::string_view::npos && parsed.ptr == port.end() && pairing.port > 0,
      "needs a port from 1 to 65535 after the host");
  const auto host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  pairing.host = bracketed ? host.substr(1, host.size() - 2) : host;
  const bool is_ipv6 = bracketed && pairing.host.find(':') != std::string::npos;
  require_of_pairing(is_word_with(pairing.host, is_ipv6 ? ".-_:%" : ".-_"),
                     "needs a host name or address after @");
  return pairing;
}

bool is_token_text(std::string_view text) { return is_word_with(text, "-_"); }

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

}  // namespace motord::api
