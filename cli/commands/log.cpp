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
  const LogGaps gaps{result.dropped, result.removed, result.damaged};
  if (!gaps.empty()) note(gaps.text(result.run));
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

struct ListOptions {
  std::optional<std::int64_t> run;
  std::optional<std::int64_t> last;
};

Json listed_entries(Invocation& invocation, const std::string& what, const ListOptions& options) {
  const std::int64_t wanted = options.last.value_or(50);
  if (wanted < 1) throw api::BadInput("--last must be at least 1");
  return latest_entries(invocation.daemon(), what, options.run, wanted);
}

ExitStatus show_runs(const Invocation& invocation, const Json& runs) {
  std::vector<std::vector<std::string>> rows{
      {"run", "started", "duration", "controller", "RMS error", "state", "name"}};
  for (const Json& run : runs) {
    const Json& error = run.at("rms_error_rpm");
    rows.push_back(
        {run.at("id").dump(), local_time_text(run.at("started_unix_s")),
         fmt::format("{:.1f} s", run.at("duration_s").get<double>()), run.at("controller"),
         error.is_null() ? "-" : fmt::format("{:.3f} rpm", error.get<double>()),
         run.at("state").get<std::string>() + (run.at("kept") ? ", kept" : ""), run.at("name")});
  }
  invocation.report({{"runs", runs}}, runs.empty() ? "no runs yet" : table(rows));
  return ExitStatus::kDone;
}

ExitStatus show_events(Invocation& invocation, const ListOptions& options) {
  const Json events = listed_entries(invocation, "events", options);
  invocation.report({{"events", events}},
                    events.empty() ? "no events yet" : table(event_rows(events)));
  return ExitStatus::kDone;
}

struct RunEdit {
  double run = 0;
  std::optional<std::string> name;
  std::optional<std::string> notes;
};

void add_run_edits(Command& runs) {
  const auto edit = std::make_shared<RunEdit>();
  const auto update = [edit](Invocation& invocation, Json params) {
    params["run"] = edit->run;
    if (edit->name) params["name"] = *edit->name;
    if (edit->notes) params["notes"] = *edit->notes;
    return show_runs(invocation, Json::array({invocation.daemon().call("log.update", params)}));
  };
  const auto on_run = [&](const char* name, const char* help) {
    return Command(runs.add(name, help).take("RUN", &edit->run, "The run's number"));
  };
  on_run("name", "Name a run, or add notes to it")
      .take("NAME", &edit->name, "A short name")
      .take("--notes TEXT", &edit->notes, "Free text")
      .runs([update](Invocation& invocation) { return update(invocation, Json::object()); });
  on_run("keep", "Shield a run from the size cap and from deletion")
      .runs([update](Invocation& invocation) { return update(invocation, {{"kept", true}}); });
  on_run("unkeep", "Undo keep").runs([update](Invocation& invocation) {
    return update(invocation, {{"kept", false}});
  });
  on_run("delete", "Delete a run").runs([edit](Invocation& invocation) {
    invocation.report(invocation.daemon().call("log.delete", {{"run", edit->run}}),
                      fmt::format("deleted run {}", edit->run));
    return ExitStatus::kDone;
  });
}

}  // namespace

void add_log_commands(Command& root) {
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

  const auto list = std::make_shared<ListOptions>();
  Command runs = root.add("runs", "List the runs in the log; name, keep or delete one");
  runs.take("--run N", &list->run, "Only this run; --json adds its notes and settings")
      .take("--last N", &list->last, "How many; by default 50")
      .runs([list](Invocation& invocation) {
        return show_runs(invocation, listed_entries(invocation, "runs", *list));
      });
  add_run_edits(runs);
  root.add("events", "List faults, warnings and who commanded what")
      .take("--run N", &list->run, "Only this run's")
      .take("--last N", &list->last, "How many; by default 50")
      .runs([list](Invocation& invocation) { return show_events(invocation, *list); });
}

}  // namespace motord::cli
