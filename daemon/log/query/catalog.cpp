#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "daemon/log/query/queries.h"
#include "daemon/log/query/stored_run.h"

namespace motord::logs {
namespace {

constexpr std::int64_t kDefaultListLength = 100;
constexpr std::int64_t kBeyondEveryId = std::numeric_limits<std::int64_t>::max();

Json figure_json(double value) { return std::isfinite(value) ? Json(value) : Json(); }

constexpr const char* kSelectRuns =
    "SELECT id, name, notes, controller, version, state, kept, started_unix_s, rate_hz,"
    " (end_tick + dropped_at_end) / rate_hz, samples - removed, dropped, removed,"
    " max(0, end_tick + dropped_at_end - samples - dropped), rms_error_rpm, peak_speed_rpm,"
    " peak_duty, worst_late_us FROM runs";

// From a row of kSelectRuns.
Json run_json(const Statement& row) {
  int column = 0;
  Json run = {{"id", row.integer(column++)}};
  for (const char* key : {"name", "notes", "controller", "version", "state"}) {
    run[key] = row.bytes(column++);
  }
  run["kept"] = row.integer(column++) != 0;
  for (const char* key : {"started_unix_s", "rate_hz", "duration_s"}) run[key] = row.real(column++);
  for (const char* key : {"samples", "dropped", "removed", "missed"}) {
    run[key] = row.integer(column++);
  }
  for (const char* key : {"rms_error_rpm", "peak_speed_rpm", "peak_duty", "worst_late_us"}) {
    run[key] = figure_json(row.real(column++));
  }
  return run;
}

Json describe_run(Database& database, std::int64_t id) {
  Statement row = database.query(fmt::format("{} WHERE id = ?", kSelectRuns), id);
  row.next();
  return run_json(row);
}

// Takes one entry more than the page holds, which shows whether another page follows.
Json list_page(const char* name, Json entries, std::int64_t limit) {
  Json next;
  if (std::ssize(entries) > limit) {
    entries.erase(entries.size() - 1);
    next = entries.back()["id"];
  }
  return {{name, std::move(entries)}, {"next", next}};
}

}  // namespace

Json list_runs(Database& database, const Json& params) {
  const std::int64_t limit = params.value("limit", kDefaultListLength);
  database.run("BEGIN");
  Json runs = Json::array();
  if (params.contains("run")) {
    const StoredRun stored = load_run(database, params["run"]);
    Json& run = runs.emplace_back(describe_run(database, stored.id));
    for (const StoredColumn& column : stored.columns) run["columns"].push_back(column.name);
    Statement row = database.query("SELECT settings FROM runs WHERE id = ?", stored.id);
    row.next();
    run["settings"] = Json::accept(row.bytes(0)) ? Json::parse(row.bytes(0)) : Json();
  } else {
    Statement rows = database.query(
        fmt::format("{} WHERE id < ? AND state != 'deleted' ORDER BY id DESC LIMIT ?", kSelectRuns),
        params.value("before", kBeyondEveryId), limit + 1);
    while (rows.next()) runs.push_back(run_json(rows));
  }
  return list_page("runs", std::move(runs), limit);
}

Json list_events(Database& database, const Json& params) {
  const std::int64_t limit = params.value("limit", kDefaultListLength);
  Statement row = database.query(
      fmt::format("SELECT id, time_unix_s, run, kind, code, message, who FROM events"
                  " WHERE id > ?1 AND id < ?2 AND ?3 IN (0, run) ORDER BY id {} LIMIT ?4",
                  params.contains("after") ? "ASC" : "DESC"),
      params.value("after", std::int64_t{0}), params.value("before", kBeyondEveryId),
      params.value("run", std::int64_t{0}), limit + 1);
  Json events = Json::array();
  while (row.next()) {
    events.push_back({{"id", row.integer(0)},
                      {"time_unix_s", row.real(1)},
                      {"run", row.integer(2) == 0 ? Json() : Json(row.integer(2))},
                      {"kind", row.bytes(3)},
                      {"code", row.bytes(4)},
                      {"message", row.bytes(5)},
                      {"who", row.bytes(6)}});
  }
  return list_page("events", std::move(events), limit);
}

Json update_run(Database& database, const Json& params) {
  database.run("BEGIN IMMEDIATE");
  const std::int64_t id = load_run(database, params.at("run")).id;
  for (const char* key : {"name", "notes"}) {
    if (!params.contains(key)) continue;
    database.run(fmt::format("UPDATE runs SET {} = ? WHERE id = ?", key),
                 params[key].get<std::string>(), id);
  }
  if (params.contains("kept")) {
    database.run("UPDATE runs SET kept = ? WHERE id = ?", params["kept"].get<bool>(), id);
  }
  Json run = describe_run(database, id);
  database.run("COMMIT");
  return run;
}

// Only marks the run. The recorder frees its space a little at a time, between its own writes.
Json delete_run(Database& database, const Json& params) {
  database.run("BEGIN IMMEDIATE");
  const StoredRun run = load_run(database, params.at("run"));
  if (run.live) throw api::BadInput(fmt::format("run {} is in progress; stop it first", run.id));
  if (database.integer("SELECT kept FROM runs WHERE id = ?", run.id) != 0) {
    throw api::BadInput(fmt::format("run {} is kept; set kept to false first", run.id));
  }
  database.run("UPDATE runs SET state = 'deleted' WHERE id = ?", run.id);
  database.run("COMMIT");
  return {{"deleted", run.id}};
}

}  // namespace motord::logs
