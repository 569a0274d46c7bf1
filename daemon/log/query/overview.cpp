#include "daemon/log/query/overview.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "daemon/log/store/chunk.h"
#include "daemon/log/store/summary.h"

namespace motord::logs {
namespace {

class OverviewBuilder {
 public:
  OverviewBuilder(Database& database, const StoredRun& run, TickRange range,
                  const std::vector<StoredColumn>& columns, std::int64_t points, Json& gaps)
      : database_(database),
        run_(run),
        range_(range),
        columns_(columns),
        gaps_(gaps),
        samples_(points),
        extents_(points, Summary(columns.size())) {}

  // Uses this level's summaries where they fit wholly, and finer ones for the two ends.
  void cover(TickRange ticks, int level) {  // NOLINT(misc-no-recursion): as deep as the levels.
    if (ticks.first >= ticks.end) return;
    if (level < 0) {
      add_samples(ticks);
      return;
    }
    const std::int64_t span = summary_span_ticks(level);
    Statement rows = database_.query(
        "SELECT first_tick, data FROM summaries WHERE run = ? AND level = ?"
        " AND first_tick BETWEEN ? AND ? ORDER BY first_tick",
        run_.id, level, ticks.first, ticks.end - span);
    // Whatever lies between summaries is unfinished, empty or damaged, and goes a level down too.
    std::int64_t covered = ticks.first;
    while (rows.next()) {
      const auto summary = decode_summary(rows.bytes(1), run_.columns.size());
      if (!summary) continue;
      const std::int64_t first_tick = rows.integer(0);
      cover({covered, first_tick}, level - 1);
      const std::size_t point = point_of(first_tick);
      samples_[point] += summary->front().count;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        extents_[point][i].merge((*summary)[columns_[i].index]);
      }
      covered = first_tick + span;
    }
    cover({covered, ticks.end}, level - 1);
  }

  void write(Json& reply) const {
    for (std::size_t point = 0; point < samples_.size(); ++point) {
      if (samples_[point] == 0) continue;
      reply["samples"].push_back(samples_[point]);
      Json& min = reply["min"].emplace_back(row_json(columns_));
      Json& max = reply["max"].emplace_back(row_json(columns_));
      Json& mean = reply["mean"].emplace_back(row_json(columns_));
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const Extent& extent = extents_[point][i];
        const bool missing = extent.count == 0;
        min.push_back(missing ? Json() : value_json(extent.min, columns_[i]));
        max.push_back(missing ? Json() : value_json(extent.max, columns_[i]));
        mean.push_back(missing ? Json() : value_json(extent.mean(), columns_[i]));
      }
    }
  }

 private:
  [[nodiscard]] std::size_t point_of(std::int64_t tick) const {
    return (tick - range_.first) * std::ssize(samples_) / (range_.end - range_.first);
  }

  [[nodiscard]] std::int64_t first_tick_of(std::size_t point) const {
    const std::int64_t points = std::ssize(samples_);
    return range_.first +
           (static_cast<std::int64_t>(point) * (range_.end - range_.first) + points - 1) / points;
  }

  void add_samples(TickRange ticks) {
    const ColumnMask wanted = columns_to_decode(columns_, run_.columns.size());
    for (Statement rows = query_chunks(database_, run_, ticks); rows.next();) {
      const auto chunk = decode_columns(rows.bytes(3), wanted);
      if (!chunk) {
        Json gap = gap_json(run_, {rows.integer(0), rows.integer(1)}, rows.integer(2), "damaged");
        if (gaps_.empty() || gaps_.back() != gap) gaps_.push_back(std::move(gap));
        continue;
      }
      add_chunk(*chunk, ticks);
    }
  }

  // Goes down one column for each point's rows, so that the extent stays in registers.
  void add_chunk(const Chunk& chunk, TickRange range) {
    const std::vector<std::int64_t>& ticks = chunk.front();
    for (std::size_t row = 0, end = 0; row < ticks.size(); row = end) {
      end = row + 1;
      if (ticks[row] < range.first || ticks[row] >= range.end) continue;
      const std::size_t point = point_of(ticks[row]);
      const std::int64_t end_tick = std::min(first_tick_of(point + 1), range.end);
      while (end < ticks.size() && ticks[end] < end_tick) ++end;
      samples_[point] += static_cast<std::int64_t>(end - row);
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        Extent extent;
        for (const std::int64_t value : std::span(chunk[columns_[i].index]).subspan(row, end - row))
          extent.add(value);
        extents_[point][i].merge(extent);
      }
    }
  }

  Database& database_;
  const StoredRun& run_;
  TickRange range_;
  const std::vector<StoredColumn>& columns_;
  Json& gaps_;
  std::vector<std::int64_t> samples_;
  std::vector<Summary> extents_;
};

}  // namespace

void add_overview(Database& database, const StoredRun& run, TickRange range,
                  const std::vector<StoredColumn>& columns, std::int64_t points, Json& reply) {
  for (const char* key : {"samples", "min", "max", "mean"}) reply[key] = Json::array();
  range = {std::max(range.first, run.stored.first), std::min(range.end, run.stored.end)};
  int level = kSummaryLevels - 1;
  while (level >= 0 && summary_span_ticks(level) * points > range.end - range.first) --level;

  OverviewBuilder builder(database, run, range, columns, points, reply["gaps"]);
  builder.cover(range, level);
  builder.write(reply);
}

}  // namespace motord::logs
