#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/client.h"
#include "api/json.h"
#include "daemon/log/download.h"

namespace motord::cli {

// Goes through the pages of rows that a `log.read` request covers.
void for_each_log_page(const PageReader& read, Json request,
                       const std::function<void(const Json& page)>& use);

// `what` is "runs" or "events". Oldest first, as a terminal reads.
Json latest_entries(api::Client& daemon, const std::string& what, std::optional<std::int64_t> run,
                    std::int64_t wanted);
// The first row is the headings.
std::vector<std::vector<std::string>> event_rows(const Json& events);
std::string local_time_text(const Json& unix_s);

}  // namespace motord::cli
