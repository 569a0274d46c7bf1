#pragma once

#include <cstdint>

#include "cli/invocation.h"
#include "cli/report/report_page.h"
#include "daemon/log/download.h"

namespace motord::cli {

struct LogReport {
  ReportPage page;
  std::int64_t run = 0;
};

// The run, range and columns that the options name. A long range comes from the log's summaries.
LogReport log_report(Invocation& invocation, const PageReader& read,
                     const DownloadOptions& options);

}  // namespace motord::cli
