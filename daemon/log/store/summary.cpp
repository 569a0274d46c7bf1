#include "daemon/log/store/summary.h"

#include "daemon/log/store/chunk.h"

namespace motord::logs {
namespace {

// A summary is stored as a chunk with these columns, and a row for each column of the run.
enum SummaryPart : std::uint8_t { kCount, kMin, kMaxAboveMin, kMeanAboveMin, kSummaryParts };

// A checksum shows only that the bytes are as they were written, not that they can be added up.
bool is_possible_extent(const Chunk& parts, std::size_t row) {
  const auto within = [&](SummaryPart part, std::int64_t low, std::int64_t high) {
    return parts[part][row] >= low && parts[part][row] <= high;
  };
  return within(kCount, 1, summary_span_ticks(kSummaryLevels - 1)) &&
         within(kMin, -kLargestFixed, kLargestFixed) &&
         within(kMaxAboveMin, 0, kLargestFixed - parts[kMin][row]) &&
         within(kMeanAboveMin, 0, parts[kMaxAboveMin][row]);
}

}  // namespace

void merge_summary(Summary& into, const Summary& other) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i].merge(other[i]);
}

std::string encode_summary(const Summary& summary) {
  Chunk parts(kSummaryParts, std::vector<std::int64_t>(summary.size()));
  for (std::size_t i = 0; i < summary.size(); ++i) {
    const Extent& extent = summary[i];
    if (extent.count == 0) continue;
    parts[kCount][i] = extent.count;
    parts[kMin][i] = extent.min;
    parts[kMaxAboveMin][i] = extent.max - extent.min;
    parts[kMeanAboveMin][i] = extent.mean() - extent.min;
  }
  return encode_chunk(parts);
}

std::optional<Summary> decode_summary(std::string_view bytes, std::size_t columns) {
  const auto decoded = decode_chunk(bytes, kSummaryParts);
  if (!decoded || decoded->front().size() != columns) return std::nullopt;
  const Chunk& parts = *decoded;
  Summary summary(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    const std::int64_t count = parts[kCount][i];
    if (count == 0) continue;
    if (!is_possible_extent(parts, i)) return std::nullopt;
    const std::int64_t min = parts[kMin][i];
    summary[i] = {count, min, min + parts[kMaxAboveMin][i],
                  static_cast<double>(min + parts[kMeanAboveMin][i]) * static_cast<double>(count)};
  }
  return summary;
}

}  // namespace motord::logs
