#pragma once

#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>

namespace motord::api {

// "host:port", with an IPv6 address in brackets.
inline std::string address_text(const std::string& host, std::uint16_t port) {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

// These two take an address as the system prints it.
inline bool is_every_address(const std::string& address) {
  return address == "::" || address == "0.0.0.0";
}

inline bool is_loopback_address(const std::string& address) {
  return address == "::1" || (address.starts_with("127.") &&
                              address.find_first_not_of("0123456789.") == std::string::npos);
}

inline std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

// What other machines call a server here that listens on this address; empty means every address.
inline std::string host_for_others(const std::string& listen_address) {
  if (!listen_address.empty() && !is_every_address(listen_address)) return listen_address;
  const std::string name = machine_name();
  return name.find('.') == std::string::npos ? name + ".local" : name;
}

inline std::string dashboard_url(const std::string& host, std::uint16_t port, bool tls) {
  return (tls ? "https://" : "http://") + address_text(host, port) + "/";
}

}  // namespace motord::api
