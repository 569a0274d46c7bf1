#include "cli/report/log_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <utility>

#include "api/error.h"
#include "cli/live/log_pages.h"

namespace motord::cli {
namespace {

struct PlottedColumn {
  std::string column;
  std::string trace;
  TraceStyle style;
  std::size_t chart = 0;
};

struct LogLayout {
  std::vector<Chart> charts;  // Without their traces.
  std::vector<PlottedColumn> plotted;
};

LogLayout log_layout(const std::vector<std::string>& columns) {
  if (columns.empty()) {
    return {{{"Speed", "rpm"}, {"Error", "rpm"}, {"Duty", ""}},
            {{"reference_rpm", "reference", kReferenceStyle, 0},
             {"speed_rpm", "speed", {1}, 0},
             {"control_error_rpm", "error", {1}, 1},
             {"duty", "duty", {1}, 2},
             {"duty_feedforward", "feedforward", {2}, 2},
             {"duty_feedback", "feedback", {3}, 2}}};
  }
  LogLayout layout;
  for (const std::string& column : columns) {
    if (column == "t_s") continue;
    layout.plotted.push_back({column, column, {1}, layout.charts.size()});
    layout.charts.push_back({column});
  }
  if (layout.charts.empty()) throw api::BadInput("--columns names nothing to plot against t_s");
  return layout;
}

// Turns replies of log.read into traces. A row is t_s and then the plotted columns.
class LogTraces {
 public:
  LogTraces(const LogLayout& layout, const Json& decimals) : layout_(layout) {
    for (const PlottedColumn& plotted : layout.plotted) {
      TraceStyle style = plotted.style;
      style.decimals = decimals.at(traces_.size() + 1).get<int>();
      traces_.emplace_back(plotted.trace, style, 2 * kMostPagePoints);
    }
  }

  void add_rows(const Json& page) {
    note_gaps(page);
    for (const Json& row : page.at("rows")) add_row(row);
  }

  void add_overview(const Json& page) {
    note_gaps(page);
    const Json& means = page.at("mean");
    for (std::size_t point = 0; point < means.size(); ++point) {
      Json early = page.at("min").at(point);
      Json late = page.at("max").at(point);
      // Which came first is not stored; following the trend keeps a ramp from looking like a saw.
      const Json& before = means[point == 0 ? 0 : point - 1];
      const Json& after = means[std::min(point + 1, means.size() - 1)];
      for (std::size_t i = 1; i < early.size(); ++i) {
        if (after[i] < before[i]) std::swap(early[i], late[i]);
      }
      add_row(early);
      if (late[0] != early[0]) add_row(late);
    }
  }

  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] const LogGaps& gaps() const { return gaps_; }
  [[nodiscard]] Figure figure() const {
    Figure figure{"Time", "s", layout_.charts};
    for (std::size_t i = 0; i < traces_.size(); ++i)
      figure.charts[layout_.plotted[i].chart].traces.push_back(traces_[i]);
    return figure;
  }

 private:
  void note_gaps(const Json& page) {
    gaps_.add(page);
    for (const Json& gap : page.at("gaps")) breaks_s_.insert(gap.at("from_s").get<double>());
  }

  void add_row(const Json& row) {
    const double t_s = row.at(0);
    const auto passed = breaks_s_.lower_bound(t_s);
    const bool broken = !empty_ && passed != breaks_s_.begin();
    breaks_s_.erase(breaks_s_.begin(), passed);
    for (std::size_t i = 0; i < traces_.size(); ++i) {
      if (broken) traces_[i].add(std::midpoint(last_t_s_, t_s), NAN);
      const Json& value = row.at(i + 1);
      traces_[i].add(t_s, value.is_null() ? NAN : value.get<double>());
    }
    last_t_s_ = t_s;
    empty_ = false;
  }

  const LogLayout& layout_;
  std::vector<Trace> traces_;
  LogGaps gaps_;
  std::set<double> breaks_s_;  // Where the gaps that are still ahead begin.
  double last_t_s_ = 0;
  bool empty_ = true;
};

// Returns the run's id.
std::int64_t plot_log(const PageReader& read, const DownloadOptions& options, ReportPage& page) {
  constexpr std::size_t kMostStretches = 5000;
  constexpr std::size_t kMostOverviewValues = 65536;
  const LogLayout layout = log_layout(options.columns);
  Json request{{"columns", {"t_s"}}, {"limit", 1}};
  for (const PlottedColumn& plotted : layout.plotted) request["columns"].push_back(plotted.column);
  if (options.run) request["run"] = *options.run;
  if (options.from_s) request["from_s"] = *options.from_s;
  if (options.to_s) request["to_s"] = *options.to_s;
  const Json outline = read(request);
  const std::int64_t run = outline.at("run");
  request.update({{"run", run}, {"to_tick", outline.at("to_tick")}});

  LogTraces traces(layout, outline.at("decimals"));
  const std::size_t most_ticks = kMostPagePoints / layout.plotted.size();
  const auto ticks =
      outline.at("to_tick").get<std::int64_t>() - outline.at("from_tick").get<std::int64_t>();
  if (std::cmp_less_equal(ticks, most_ticks)) {
    for_each_log_page(read, request, [&](const Json& rows) { traces.add_rows(rows); });
  } else {
    request["points"] = std::min(kMostStretches, kMostOverviewValues / request["columns"].size());
    const Json overview = read(request);
    traces.add_overview(overview);
    page.notes.push_back(fmt::format(
        "The charts show the minimum and maximum of each of {} stretches. To see every tick, "
        "choose "
        "at most {:g} s with --from and --to.",
        overview.at("samples").size(),
        std::floor(static_cast<double>(most_ticks) / outline.at("rate_hz").get<double>() * 10) /
            10));
  }
  if (!traces.gaps().empty())
    page.notes.push_back("The lines break where " + traces.gaps().text(run) + ".");
  if (traces.empty()) {
    page.notes.emplace_back("The log holds no samples of this run in that range.");
  } else {
    page.figures.push_back(traces.figure());
  }
  return run;
}

void describe_logged_run(const Json& run, ReportPage& page) {
  const auto number = [&](const char* key, int decimals, const char* unit) {
    const Json& value = run.at(key);
    return value.is_null() ? "-" : fmt::format("{:.{}f}{}", value.get<double>(), decimals, unit);
  };
  const std::string name = run.at("name");
  page.title = fmt::format("Run {}{}", run.at("id").dump(), name.empty() ? "" : ": " + name);
  if (const std::string notes = run.at("notes"); !notes.empty())
    page.notes.insert(page.notes.begin(), notes);
  page.add_table({"started", "state", "controller", "duration", "RMS error", "peak speed",
                  "peak duty", "worst lateness", "missed ticks"})
      .push_back({local_time_text(run.at("started_unix_s")), run.at("state"), run.at("controller"),
                  number("duration_s", 3, " s"), number("rms_error_rpm", 3, " rpm"),
                  number("peak_speed_rpm", 2, " rpm"), number("peak_duty", 3, ""),
                  number("worst_late_us", 1, " µs"), run.at("missed").dump()});
}

void list_run_events(api::Client& daemon, std::int64_t run, ReportPage& page) {
  constexpr std::int64_t kMostEvents = 100;
  Json events = latest_entries(daemon, "events", run, kMostEvents + 1);
  if (std::cmp_greater(events.size(), kMostEvents)) {
    events.erase(0);
    page.notes.push_back(fmt::format(
        "Only the last {} events are listed; motorctl events --run {} --last N gives more.",
        kMostEvents, run));
  }
  if (!events.empty()) page.tables.push_back({event_rows(events), true});
}

}  // namespace

LogReport log_report(Invocation& invocation, const PageReader& read,
                     const DownloadOptions& options) {
  ReportPage page;
  const std::int64_t run = plot_log(read, options, page);
  describe_logged_run(invocation.daemon().call("log.runs", {{"run", run}}).at("runs").at(0), page);
  list_run_events(invocation.daemon(), run, page);
  if (options.from_s || options.to_s)
    page.notes.emplace_back("The charts show a part of the run; the tables are of all of it.");
  return {std::move(page), run};
}

}  // namespace motord::cli
