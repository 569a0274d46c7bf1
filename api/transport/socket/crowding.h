#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace motord::api {

// The ids of each host's connections, lowest and oldest first.
using IdsByHost = std::map<std::string_view, std::vector<std::uint64_t>>;

// The connection to close when there are too many, so that a flood pushes out only its own.
inline std::uint64_t oldest_of_busiest_host(const IdsByHost& by_host) {
  const auto busiest = std::ranges::max_element(by_host, {}, [](const auto& host) {
    return std::pair(host.second.size(), ~host.second.front());
  });
  return busiest->second.front();
}

}  // namespace motord::api
