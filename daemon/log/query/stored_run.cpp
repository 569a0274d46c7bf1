#include "daemon/log/query/stored_run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "daemon/log/fixed_point.h"

namespace motord::logs {
namespace {

constexpr int kMaxGapsListed = 10000;

// A name goes into a CSV header as it is.
bool is_stored_column(const Json& name, const Json& decimals) {
  constexpr std::size_t kMaxNameBytes = 100;
  const std::string text = name.is_string() ? name.get<std::string>() : "";
  return !text.empty() && text.size() <= kMaxNameBytes &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
         decimals.is_number_integer() && decimals >= 0.0 &&
         decimals < static_cast<double>(kPowersOfTen.size());
}

}  // namespace

StoredRun load_run(Database& database, std::int64_t id) {
  Statement row = database.query(
      "SELECT state = 'live', rate_hz, first_tick, end_tick, removed, dropped_at_end, columns"
      " FROM runs WHERE id = ? AND state != 'deleted'",
      id);
  if (!row.next()) throw api::BadInput(fmt::format("the log has no run {}", id));
  return {.id = id,
          .live = row.integer(0) != 0,
          .rate_hz = row.real(1),
          .stored = {row.integer(2), row.integer(3)},
          .removed = row.integer(4),
          .dropped_at_end = row.integer(5),
          .columns = parse_columns(Json::parse(row.bytes(6)))};
}

std::vector<StoredColumn> parse_columns(const Json& list) {
  std::vector<StoredColumn> columns;
  for (const Json& entry : list) {
    if (!is_stored_column(entry.at("name"), entry.at("decimals"))) break;
    columns.push_back({entry.at("name"), entry.at("decimals"), columns.size()});
  }
  // The ticks and at least one more, but no more than a summary has rows for.
  if (columns.size() < 2 || columns.size() > kChunkRows || columns.size() != list.size()) {
    throw std::runtime_error("the run's list of columns is damaged");
  }
  return columns;
}

std::vector<StoredColumn> select_columns(const std::vector<StoredColumn>& columns,
                                         const Json& names) {
  if (names.empty()) return columns;
  std::vector<std::string> known(columns.size());
  std::ranges::transform(columns, known.begin(), &StoredColumn::name);
  std::vector<StoredColumn> selected;
  for (const Json& name : names) {
    const auto found = std::ranges::find(known, name.is_string() ? name.get<std::string>() : "");
    if (found == known.end()) {
      throw api::BadInput(fmt::format("columns: there is no column {:.60}; choose from {}",
                                      name.dump(), fmt::join(known, ", ")));
    }
    if (std::ranges::count(selected, *found, &StoredColumn::name) > 0) {
      throw api::BadInput(fmt::format("columns: {} is named twice", *found));
    }
    selected.push_back(columns[found - known.begin()]);
  }
  return selected;
}

ColumnMask columns_to_decode(const std::vector<StoredColumn>& selected, std::size_t stored) {
  ColumnMask wanted(stored);
  wanted[0] = true;
  for (const StoredColumn& column : selected) wanted[column.index] = true;
  return wanted;
}

Json row_json(const std::vector<StoredColumn>& columns) {
  Json row = Json::array();
  row.get_ref<Json::array_t&>().reserve(columns.size());
  return row;
}

Json value_json(std::int64_t value, const StoredColumn& column) {
  if (value == kMissingValue) return nullptr;
  if (column.decimals == 0) return value;
  return static_cast<double>(value) / kPowersOfTen.at(column.decimals);
}

Json gap_json(const StoredRun& run, TickRange ticks, std::int64_t samples, const char* reason) {
  return {{"from_s", static_cast<double>(ticks.first) / run.rate_hz},
          {"to_s", static_cast<double>(ticks.end) / run.rate_hz},
          {"samples", samples},
          {"reason", reason}};
}

Json list_gaps(Database& database, const StoredRun& run, TickRange range, bool overlapping) {
  Json gaps = Json::array();
  const auto add = [&](TickRange ticks, std::int64_t samples, const char* reason) {
    if (samples > 0 && ticks.first < range.end && ticks.end > range.first &&
        (overlapping || ticks.first >= range.first)) {
      gaps.push_back(gap_json(run, ticks, samples, reason));
    }
  };
  // The cap may overtake a reader between pages, so this one is listed wherever it began.
  add({range.first, run.stored.first}, std::min(run.removed, run.stored.first - range.first),
      "removed");
  Statement rows = database.query(
      "SELECT first_tick, end_tick, samples FROM gaps WHERE run = ? AND end_tick > ?"
      " ORDER BY end_tick LIMIT ?",
      run.id, range.first, kMaxGapsListed);
  while (rows.next() && rows.integer(0) < range.end) {
    add({rows.integer(0), rows.integer(1)}, rows.integer(2), "dropped");
  }
  add({run.stored.end, run.stored.end + run.dropped_at_end}, run.dropped_at_end, "dropped");
  return gaps;
}

Statement query_chunks(Database& database, const StoredRun& run, TickRange range) {
  return database.query(
      "SELECT first_tick, end_tick, samples, data FROM chunks WHERE run = ?1 AND first_tick >="
      " (SELECT ifnull(max(first_tick), 0) FROM chunks WHERE run = ?1 AND first_tick <= ?2)"
      " AND end_tick > ?2 AND first_tick < ?3 ORDER BY first_tick",
      run.id, range.first, range.end);
}

}  // namespace motord::logs
