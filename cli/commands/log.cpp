#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "cli/commands/commands.h"
#include "cli/live/log_pages.h"
#include "cli/output/terminal.h"
#include "cli/report/log_report.h"
#include "daemon/log/download.h"

namespace motord::cli {
namespace {

struct LogOptions {
  DownloadOptions download;
  std::optional<std::string> columns;
  std::optional<std::string> report_file;
  bool follow = false;
  std::optional<double> retry_s;
};

constexpr std::chrono::milliseconds kLogPollInterval{200};

Json read_page_with_retries(Invocation& invocation, const Json& request, double retry_s) {
  try {
    return invocation.daemon().call("log.read", request);
  } catch (const api::ConnectionError& error) {
    flush_output();
    note(fmt::format("{}; trying again for up to {:g} s", error.what(), retry_s));
  }
  const auto until = std::chrono::steady_clock::now() + std::chrono::duration<double>(retry_s);
  while (std::chrono::steady_clock::now() < until) {
    std::this_thread::sleep_for(kLogPollInterval);
    try {
      return invocation.reconnect().call("log.read", request);
    } catch (const api::ConnectionError&) {
      continue;
    }
  }
  throw api::ConnectionError("the link did not come back, so the output is incomplete");
}

void write_log_report(Invocation& invocation, const PageReader& read,
                      const DownloadOptions& options, const std::string& path) {
  const auto [page, run] = log_report(invocation, read, options);
  page.write(path);
  invocation.report({{"run", run}, {"report", path}},
                    fmt::format("wrote run {} to {}", run, printable(path)));
}

void write_log_rows(Invocation& invocation, const PageReader& read, LogOptions options) {
  options.download.format = invocation.json ? LogFormat::kJsonLines : LogFormat::kCsv;
  if (!output_is_terminal()) {
    options.download.on_progress = [](double fraction) {
      show_progress(fmt::format("{:.0f}%", 100 * fraction));
    };
  }
  if (options.follow) {
    options.download.wait_for_more = [] {
      flush_output();
      end_progress();
      std::this_thread::sleep_for(kLogPollInterval);
    };
  }
  const Download result = download_log(read, options.download, [&](std::string_view rows) {
    invocation.json = false;  // From here on, an error must not pass for one more row.
    write_output(rows);
  });
  end_progress();
  if (!result.gaps.empty()) note(result.gaps.text(result.run));
}

ExitStatus write_log(Invocation& invocation, LogOptions options) {
  const double retry_s = options.retry_s.value_or(60);
  if (retry_s < 0) throw api::BadInput("--retry must not be negative");
  if (options.report_file && options.follow)
    throw api::BadInput("--report shows a run as it stands, so it takes no --follow");
  check_outputs(std::nullopt, {options.report_file});
  options.download.columns = comma_separated(options.columns.value_or(""));
  invocation.daemon();  // A daemon that was never there is not waited for.
  const auto read = [&](const Json& request) {
    return read_page_with_retries(invocation, request, retry_s);
  };
  if (options.report_file) {
    write_log_report(invocation, read, options.download, *options.report_file);
  } else {
    write_log_rows(invocation, read, options);
  }
  return ExitStatus::kDone;
}

}  // namespace

void add_log_command(Command& root) {
  const auto log = std::make_shared<LogOptions>();
  root.add("log", "Write a run's ticks as CSV, or with --json as JSON Lines")
      .take("--run N", &log->download.run, "By default the latest, even one in progress")
      .take("--from S", &log->download.from_s, "Start at this time in the run")
      .take("--to S", &log->download.to_s, "End just before this time")
      .take("--columns A,B", &log->columns, "Only these columns")
      .take("--follow", &log->follow, "Keep writing a run in progress until it ends")
      .take("--report FILE", &log->report_file, "Write a web page with plots instead")
      .take("--retry S", &log->retry_s, "How long to try to restore a dropped link; by default 60")
      .example("motorctl log --columns t_s,reference_rpm,speed_rpm > run.csv")
      .runs([log](Invocation& invocation) { return write_log(invocation, *log); });
}

}  // namespace motord::cli
