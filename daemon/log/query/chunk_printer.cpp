#include "daemon/log/query/chunk_printer.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "daemon/log/fixed_point.h"

namespace motord::logs {

ChunkPrinter::ChunkPrinter(std::vector<StoredColumn> columns, LogFormat format)
    : columns_(std::move(columns)), is_csv_(format == LogFormat::kCsv) {
  std::size_t row_bytes = 2;
  for (const StoredColumn& column : columns_) {
    const bool is_first = prefixes_.empty();
    std::string& prefix = prefixes_.emplace_back(is_first ? "" : ",");
    if (is_csv_) {
      header_ += prefix + column.name;
    } else {
      prefix += (is_first ? "{" : "") + Json(column.name).dump() + ":";
    }
    row_bytes += prefix.size() + kMaxFixedChars;
  }
  if (is_csv_) header_ += '\n';
  text_.resize(row_bytes * kChunkRows);
}

std::int64_t ChunkPrinter::print(const Chunk& chunk, TickRange range, const TextSink& sink) {
  const std::string_view missing = is_csv_ ? "" : "null";
  std::int64_t rows = 0;
  char* end = text_.data();
  for (std::size_t row = 0; row < chunk[0].size(); ++row) {
    if (chunk[0][row] < range.first || chunk[0][row] >= range.end) continue;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::int64_t value = chunk[columns_[i].index][row];
      for (const char letter : prefixes_[i]) *end++ = letter;
      end = value == kMissingValue ? std::ranges::copy(missing, end).out
                                   : write_fixed(end, value, columns_[i].decimals);
    }
    if (!is_csv_) *end++ = '}';
    *end++ = '\n';
    ++rows;
  }
  sink({text_.data(), end});
  return rows;
}

}  // namespace motord::logs
