#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/log/query/stored_run.h"
#include "daemon/log/store/chunk.h"

namespace motord {

enum class LogFormat : std::uint8_t { kCsv, kJsonLines };

using TextSink = std::function<void(std::string_view)>;

namespace logs {

// Writes stored rows as lines of text, each value exact to its column's decimals.
class ChunkPrinter {
 public:
  ChunkPrinter(std::vector<StoredColumn> columns, LogFormat format);

  [[nodiscard]] const std::string& header() const { return header_; }
  // Returns the number of rows written.
  std::int64_t print(const Chunk& chunk, TickRange range, const TextSink& sink);

 private:
  std::vector<StoredColumn> columns_;
  bool is_csv_;
  std::vector<std::string> prefixes_;  // What goes before each value.
  std::string header_;
  std::string text_;
};

}  // namespace logs
}  // namespace motord
