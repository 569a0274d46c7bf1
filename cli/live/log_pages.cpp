#include "cli/live/log_pages.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace motord::cli {

void for_each_log_page(const PageReader& read, Json request,
                       const std::function<void(const Json& page)>& use) {
  request["limit"] = 10'000;
  do {
    const Json page = read(request);
    use(page);
    request.update({{"run", page.at("run")},
                    {"from_tick", page.at("next_tick")},
                    {"to_tick", page.at("to_tick")}});
  } while (!request["from_tick"].is_null());
}

Json latest_entries(api::Client& daemon, const std::string& what, std::optional<std::int64_t> run,
                    std::int64_t wanted) {
  constexpr std::int64_t kPage = 200;
  Json entries = Json::array();
  Json params = run ? Json{{"run", *run}} : Json::object();
  do {
    params["limit"] = std::min(kPage, wanted - static_cast<std::int64_t>(entries.size()));
    const Json page = daemon.call("log." + what, params);
    entries.insert(entries.end(), page.at(what).begin(), page.at(what).end());
    params["before"] = page.at("next");
  } while (!params["before"].is_null() && std::cmp_less(entries.size(), wanted));
  std::reverse(entries.begin(), entries.end());
  return entries;
}

std::vector<std::vector<std::string>> event_rows(const Json& events) {
  std::vector<std::vector<std::string>> rows{{"time", "run", "kind", "code", "who", "message"}};
  for (const Json& event : events) {
    rows.push_back({local_time_text(event.at("time_unix_s")),
                    event.at("run").is_null() ? "-" : event.at("run").dump(), event.at("kind"),
                    event.at("code"), event.at("who"), event.at("message")});
  }
  return rows;
}

std::string local_time_text(const Json& unix_s) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}",
                     fmt::localtime(static_cast<std::time_t>(unix_s.get<double>())));
}

}  // namespace motord::cli
