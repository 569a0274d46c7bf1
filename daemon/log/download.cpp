#include "daemon/log/download.h"

#include <fmt/core.h>

#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "daemon/log/query/stored_run.h"
#include "daemon/log/store/chunk.h"

namespace motord {
namespace {

std::vector<logs::StoredColumn> download_columns(const Json& page, const DownloadOptions& options) {
  Json list;
  for (std::size_t i = 0; i < page.at("columns").size(); ++i) {
    list.push_back({{"name", page["columns"][i]}, {"decimals", page.at("decimals").at(i)}});
  }
  auto columns = logs::select_columns(logs::parse_columns(list), options.columns);
  if (options.columns.empty()) columns.erase(columns.begin());
  return columns;
}

std::optional<logs::Chunk> unpack_chunk(const std::string& text, const logs::ColumnMask& wanted) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return logs::decode_columns(bytes, wanted);
}

}  // namespace

std::int64_t count_in_reply(const Json& value, std::int64_t total) {
  constexpr std::int64_t kMost = std::int64_t{1} << 53;
  if (!value.is_number_integer() || value < 0.0 || value > static_cast<double>(kMost - total))
    throw std::runtime_error("the daemon's reply is damaged: a tick or a count is out of range");
  return total + value.get<std::int64_t>();
}

void LogGaps::add(const Json& page) {
  for (const Json& gap : page.at("gaps")) {
    const Json& reason = gap.at("reason");
    std::int64_t& total = reason == "removed" ? removed : reason == "damaged" ? damaged : dropped;
    total = count_in_reply(gap.at("samples"), total);
  }
}

std::string LogGaps::text(std::int64_t run) const {
  return fmt::format("run {} has gaps: {} samples dropped, {} removed by the size cap, {} damaged",
                     run, dropped, removed, damaged);
}

Download download_log(api::Client& client, const DownloadOptions& options, const TextSink& sink) {
  return download_log([&](const Json& request) { return client.call("log.read", request); },
                      options, sink);
}

Download download_log(const PageReader& read, const DownloadOptions& options,
                      const TextSink& sink) {
  Json request = {{"encoding", "chunks"}};
  if (options.run) request["run"] = *options.run;
  if (options.from_s) request["from_s"] = *options.from_s;
  if (options.to_s) request["to_s"] = *options.to_s;
  if (options.wait_for_more) request["follow"] = true;
  Json page = read(request);

  Download download{.run = count_in_reply(page.at("run")), .live = page.at("live")};
  const std::int64_t first_tick = count_in_reply(page.at("from_tick"));
  request["run"] = download.run;
  if (!options.wait_for_more) request["to_tick"] = page.at("to_tick");
  const auto columns = download_columns(page, options);
  const logs::ColumnMask wanted = logs::columns_to_decode(columns, page.at("columns").size());
  logs::ChunkPrinter printer(columns, options.format);
  sink(printer.header());

  while (true) {
    const logs::TickRange range{count_in_reply(page.at("from_tick")),
                                count_in_reply(page.at("to_tick"))};
    download.gaps.add(page);
    for (const Json& packed : page.at("chunks")) {
      if (const auto chunk =
              unpack_chunk(packed.at("data").get_ref<const std::string&>(), wanted)) {
        download.rows += printer.print(*chunk, range, sink);
      } else {
        download.gaps.damaged = count_in_reply(packed.at("samples"), download.gaps.damaged);
      }
    }
    if (page.at("next_tick").is_null()) break;
    const std::int64_t next_tick = count_in_reply(page["next_tick"]);
    if (!options.wait_for_more && (next_tick <= range.first || next_tick >= range.end))
      throw std::runtime_error("the daemon's reply is damaged: its next page does not follow it");
    if (next_tick >= range.end) {
      options.wait_for_more();
    } else if (options.on_progress) {
      options.on_progress(static_cast<double>(next_tick - first_tick) /
                          static_cast<double>(range.end - first_tick));
    }
    request["from_tick"] = next_tick;
    page = read(request);
  }
  if (options.on_progress) options.on_progress(1);
  return download;
}

}  // namespace motord
