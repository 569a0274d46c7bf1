#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "api/json.h"
#include "daemon/log/store/chunk.h"
#include "daemon/log/store/database.h"

namespace motord::logs {

struct StoredColumn {
  std::string name;
  int decimals = 0;
  std::size_t index = 0;  // In the run's chunks.
};

struct TickRange {
  std::int64_t first = 0;
  std::int64_t end = 0;  // One past the last.
};

// What reading needs to know about a run.
struct StoredRun {
  std::int64_t id = 0;
  bool live = false;
  double rate_hz = 0;
  TickRange stored;  // Ticks before these have been removed by the cap.
  std::int64_t removed = 0;
  std::int64_t dropped_at_end = 0;
  std::vector<StoredColumn> columns;
};

// Throws BadInput if there is no such run.
StoredRun load_run(Database& database, std::int64_t id);

// From a list of {name, decimals}.
std::vector<StoredColumn> parse_columns(const Json& list);

// The named columns in that order, or all of them if none is named. Throws BadInput.
std::vector<StoredColumn> select_columns(const std::vector<StoredColumn>& columns,
                                         const Json& names);

// The selected columns and the ticks, out of so many stored ones.
ColumnMask columns_to_decode(const std::vector<StoredColumn>& selected, std::size_t stored);

// An empty array with room for a value of each column.
Json row_json(const std::vector<StoredColumn>& columns);
Json value_json(std::int64_t value, const StoredColumn& column);
Json gap_json(const StoredRun& run, TickRange ticks, std::int64_t samples, const char* reason);

// The recorded gaps that start in the range; with `overlapping`, also one that reaches into it.
Json list_gaps(Database& database, const StoredRun& run, TickRange range, bool overlapping);

// Rows of first_tick, end_tick, samples and data for the chunks that touch the range, in order.
Statement query_chunks(Database& database, const StoredRun& run, TickRange range);

}  // namespace motord::logs
