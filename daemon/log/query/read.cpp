#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "daemon/log/query/chunk_printer.h"
#include "daemon/log/query/overview.h"
#include "daemon/log/query/queries.h"
#include "daemon/log/query/stored_run.h"
#include "daemon/log/store/chunk.h"

namespace motord::logs {
namespace {

constexpr std::size_t kDefaultPageRows = 1000;
constexpr std::size_t kMaxPageValues = 65536;
constexpr std::size_t kMaxPageChunkBytes = 384 << 10;
constexpr std::size_t kMaxPageChunks = 256;
constexpr std::size_t kCsvPageBytes = 1'000'000;  // A page ends with the chunk that passes this.
constexpr std::int64_t kMaxCsvPageRows = 65536;  // Narrow rows cost as much to decode as wide ones.

// Its end may lie beyond the run's.
TickRange requested_ticks(const StoredRun& run, const Json& params) {
  // The slack keeps a time such as 0.07 s on its tick in spite of binary rounding.
  const auto tick_at = [&](double time_s) {
    return static_cast<std::int64_t>(std::ceil(time_s * run.rate_hz - 1e-4));
  };
  const double from_s = params.value("from_s", 0.0);
  TickRange range{std::max(tick_at(from_s), params.value("from_tick", std::int64_t{0})),
                  std::numeric_limits<std::int64_t>::max()};
  if (params.contains("to_s")) {
    if (params["to_s"] < from_s) throw api::BadInput("to_s must not be less than from_s");
    range.end = std::min(range.end, tick_at(params["to_s"]));
  }
  range.end = std::min(range.end, params.value("to_tick", range.end));
  return range;
}

// The chunk in a row of query_chunks. If it is damaged, the reply gets a gap instead.
std::optional<Chunk> decode_or_note_gap(const StoredRun& run,
                                        const std::vector<StoredColumn>& columns, Statement& stored,
                                        Json& reply) {
  auto chunk = decode_columns(stored.bytes(3), columns_to_decode(columns, run.columns.size()));
  if (!chunk) {
    reply["gaps"].push_back(
        gap_json(run, {stored.integer(0), stored.integer(1)}, stored.integer(2), "damaged"));
  }
  return chunk;
}

// Each of these three adds a page to the reply, and returns the tick where the next would start.

std::int64_t add_row_page(Database& database, const StoredRun& run, TickRange range,
                          const std::vector<StoredColumn>& columns, std::size_t limit,
                          Json& reply) {
  Json& rows = reply["rows"] = Json::array();
  for (Statement stored = query_chunks(database, run, range); stored.next();) {
    if (rows.size() == limit) return stored.integer(0);
    const auto chunk = decode_or_note_gap(run, columns, stored, reply);
    if (!chunk) continue;
    for (std::size_t i = 0; i < chunk->front().size(); ++i) {
      const std::int64_t tick = chunk->front()[i];
      if (tick < range.first || tick >= range.end) continue;
      if (rows.size() == limit) return tick;
      Json& row = rows.emplace_back(row_json(columns));
      for (const auto& column : columns)
        row.push_back(value_json((*chunk)[column.index][i], column));
    }
  }
  return range.end;
}

std::int64_t add_csv_page(Database& database, const StoredRun& run, TickRange range,
                          const std::vector<StoredColumn>& columns, std::int64_t rows_left,
                          Json& reply) {
  auto& text = (reply["csv"] = "").get_ref<std::string&>();
  ChunkPrinter printer(columns, LogFormat::kCsv);
  for (Statement stored = query_chunks(database, run, range); stored.next();) {
    if (rows_left == 0 || text.size() >= kCsvPageBytes) return stored.integer(0);
    const auto chunk = decode_or_note_gap(run, columns, stored, reply);
    if (!chunk) continue;
    const auto& ticks = chunk->front();
    const auto first = std::ranges::lower_bound(ticks, range.first);
    const std::int64_t end =
        ticks.end() - first > rows_left ? std::min(first[rows_left], range.end) : range.end;
    rows_left -=
        printer.print(*chunk, {range.first, end}, [&](std::string_view rows) { text += rows; });
    if (end < range.end) return end;
  }
  return range.end;
}

std::int64_t add_chunk_page(Database& database, const StoredRun& run, TickRange range,
                            Json& reply) {
  namespace base64 = boost::beast::detail::base64;
  Json& chunks = reply["chunks"] = Json::array();
  std::size_t bytes = 0;
  for (Statement stored = query_chunks(database, run, range); stored.next();) {
    if (bytes >= kMaxPageChunkBytes || chunks.size() == kMaxPageChunks) return stored.integer(0);
    const std::string_view data = stored.bytes(3);
    std::string text(base64::encoded_size(data.size()), '\0');
    base64::encode(text.data(), data.data(), data.size());
    chunks.push_back({{"samples", stored.integer(2)}, {"data", std::move(text)}});
    bytes += data.size();
  }
  return range.end;
}

}  // namespace

Json read_run(Database& database, const Json& params) {
  const bool wants_chunks = params.value("encoding", "json") == "chunks";
  const bool wants_csv = params.value("encoding", "json") == "csv";
  if (wants_csv && params.contains("points")) {
    throw api::BadInput("encoding csv sends every row, so it takes no points");
  }
  if (wants_chunks && (params.contains("points") || params.contains("columns"))) {
    throw api::BadInput("encoding chunks sends whole chunks, so it takes no points or columns");
  }
  database.run("BEGIN");  // One view of the store, whatever is written meanwhile.
  const StoredRun run = load_run(database, params.at("run"));
  auto columns = select_columns(run.columns, params.value("columns", Json::array()));
  if (wants_csv && !params.contains("columns")) columns.erase(columns.begin());  // `tick`
  TickRange range = requested_ticks(run, params);
  const bool more_to_come = params.value("follow", false) && run.live && range.end > run.stored.end;
  // A gap at the end of a live run may still grow, so a follower hears of it once it has closed.
  range.end = std::min(range.end, run.stored.end + (more_to_come ? 0 : run.dropped_at_end));

  Json reply = {{"run", run.id},          {"live", run.live},
                {"rate_hz", run.rate_hz}, {"from_tick", range.first},
                {"to_tick", range.end},   {"gaps", Json::array()}};
  for (const StoredColumn& column : columns) {
    reply["columns"].push_back(column.name);
    reply["decimals"].push_back(column.decimals);
  }

  std::int64_t next_tick = range.end;
  if (params.contains("points")) {
    const std::size_t points = params["points"];
    if (points * columns.size() > kMaxPageValues) {
      throw api::BadInput("points times columns must be at most " + std::to_string(kMaxPageValues) +
                          "; ask for fewer of either");
    }
    add_overview(database, run, range, columns, static_cast<std::int64_t>(points), reply);
  } else if (wants_csv) {
    next_tick =
        add_csv_page(database, run, range, columns, params.value("limit", kMaxCsvPageRows), reply);
  } else if (wants_chunks) {
    next_tick = add_chunk_page(database, run, range, reply);
  } else {
    const auto limit =
        std::min(params.value("limit", kDefaultPageRows), kMaxPageValues / columns.size());
    next_tick = add_row_page(database, run, range, columns, limit, reply);
  }
  reply["next_tick"] =
      next_tick < range.end || more_to_come ? Json(std::max(next_tick, range.first)) : Json();

  Json& gaps = reply["gaps"];
  for (Json& gap :
       list_gaps(database, run, {range.first, next_tick}, !params.contains("from_tick"))) {
    gaps.push_back(std::move(gap));
  }
  std::sort(gaps.begin(), gaps.end(),
            [](const Json& a, const Json& b) { return a["from_s"] < b["from_s"]; });
  return reply;
}

}  // namespace motord::logs
