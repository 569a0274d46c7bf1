#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/client.h"
#include "daemon/log/query/chunk_printer.h"

namespace motord {

struct DownloadOptions {
  std::optional<std::int64_t> run;  // By default the latest.
  std::optional<double> from_s;
  std::optional<double> to_s;
  std::vector<std::string> columns;  // By default all the run's columns but `tick`.
  LogFormat format = LogFormat::kCsv;
  std::function<void(double fraction)> on_progress;
  // If set, a live run is followed to its end, and this waits whenever there is nothing new.
  std::function<void()> wait_for_more;
};

// Samples that a run lacks, by cause.
struct LogGaps {
  std::int64_t dropped = 0;
  std::int64_t removed = 0;
  std::int64_t damaged = 0;

  void add(const Json& page);
  [[nodiscard]] bool empty() const { return dropped + removed + damaged == 0; }
  [[nodiscard]] std::string text(std::int64_t run) const;
};

struct Download {
  std::int64_t run = 0;
  bool live = false;  // When the download began.
  std::int64_t rows = 0;
  LogGaps gaps;
};

// Adds a tick or a count from a `log.read` reply to a total. Throws std::runtime_error unless both
// are whole numbers from 0 to 2^53.
std::int64_t count_in_reply(const Json& value, std::int64_t total = 0);

// Answers a `log.read` request. Each request stands alone, so any connection will do.
using PageReader = std::function<Json(const Json& request)>;

// Writes the run, by default as it stood when the download began, whole lines at a time, in bounded
// memory. Throws what the reader and the sink throw, BadInput for an unknown column, and other
// errors for a damaged reply.
Download download_log(const PageReader& read, const DownloadOptions& options, const TextSink& sink);
Download download_log(api::Client& client, const DownloadOptions& options, const TextSink& sink);

}  // namespace motord
