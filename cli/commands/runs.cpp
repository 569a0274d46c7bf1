#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/live/log_pages.h"
#include "cli/output/terminal.h"

namespace motord::cli {
namespace {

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

void add_runs_and_events_commands(Command& root) {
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
