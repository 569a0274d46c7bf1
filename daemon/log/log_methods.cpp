#include "daemon/log/log_methods.h"

#include <fmt/format.h>
#include <malloc.h>

#include <utility>
// Boost 1.74's Asio needs <utility> first.
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>

#include "api/json_text.h"
#include "daemon/log/query/queries.h"

namespace motord {
namespace {

using LogQuery = Json (*)(logs::Database&, const Json&);

// `columns` is the one parameter whose field lets through a megabyte of JSON, which takes twenty as
// a tree. Such a request must not wait in the queue.
void require_short_column_names(const Json& params) {
  constexpr std::size_t kMaxNameBytes = 64;
  if (!params.contains("columns")) return;
  for (const Json& name : params["columns"]) {
    if (name.is_string() && name.get_ref<const std::string&>().size() <= kMaxNameBytes) continue;
    throw api::BadInput(fmt::format(
        "columns: there is no column {:.60}; each must be a name, such as \"speed_rpm\"",
        api::to_text(name)));
  }
}

class LogWorker {
 public:
  explicit LogWorker(Recorder& recorder) : recorder_(recorder) {}
  LogWorker(const LogWorker&) = delete;
  LogWorker& operator=(const LogWorker&) = delete;
  // The thread uses the timer, which in turn must go before the thread's pool.
  ~LogWorker() {
    thread_.stop();
    thread_.join();
  }

  void submit(const api::Call& call, LogQuery query) {
    constexpr int kMaxWaiting = 128;
    require_short_column_names(call.params());
    if (waiting_ >= kMaxWaiting) {
      throw api::Error(kLogUnavailable, "too many log requests are waiting; try again shortly");
    }
    ++waiting_;
    boost::asio::post(thread_, [this, call, query] {
      try {
        call.reply(answer(call.params(), query));
      } catch (const api::Error& error) {
        call.fail(error);
      } catch (const std::exception& error) {
        call.fail({kLogUnavailable, fmt::format("the log is unavailable: {}", error.what())});
      }
      --waiting_;
      release_memory_when_quiet();
    });
  }

 private:
  // malloc keeps what a crowd's replies took. Giving it back after each would slow downloads.
  void release_memory_when_quiet() {
    quiet_timer_.expires_after(std::chrono::seconds(2));
    quiet_timer_.async_wait([](const boost::system::error_code& cancelled) {
      if (!cancelled) ::malloc_trim(0);
    });
  }

  Json answer(Json params, LogQuery query) {
    const std::int64_t runs_begun = recorder_.runs_begun();
    if (!is_stored_already(params) && !recorder_.flush()) {
      throw std::runtime_error("the disk has stalled");
    }

    logs::Database database = connect();
    if (query == logs::read_run && !params.contains("run")) {
      params["run"] = latest_run(database, runs_begun);
    }
    Json result = query(database, params);
    if (query == logs::update_run || query == logs::delete_run) recorder_.request_tidy();
    return result;
  }

  // A connection for each request follows the file when a damaged store is replaced.
  logs::Database connect() {
    logs::Database database(recorder_.store_file(), logs::Database::Mode::kExisting);
    database.run("PRAGMA cache_size = 64");  // Pages. A request reads few of them twice.
    return database;
  }

  // Spares the disk a commit for each page of a download.
  bool is_stored_already(const Json& params) {
    if (params.value("follow", false) && params.contains("run") && params.contains("from_tick")) {
      return true;
    }
    return params.contains("run") && params.contains("to_tick") &&
           params["to_tick"] <= connect().integer("SELECT end_tick FROM runs WHERE id = ?",
                                                  params["run"].get<std::int64_t>());
  }

  // An older run must not pass for the latest just because the latest could not be stored.
  std::int64_t latest_run(logs::Database& database, std::int64_t runs_begun) {
    const auto last_stored =
        database.integer("SELECT seq FROM sqlite_sequence WHERE name = 'runs'");
    if (runs_begun > 0 && recorder_.run_id(runs_begun).value_or(last_stored + 1) > last_stored) {
      throw std::runtime_error("the latest run could not be stored: " +
                               recorder_.status()["last_error"].dump());
    }
    const auto id =
        database.integer("SELECT id FROM runs WHERE state != 'deleted' ORDER BY id DESC");
    if (id == 0) throw api::BadInput("the log has no runs yet; one begins when the motor starts");
    return id;
  }

  Recorder& recorder_;
  std::atomic<int> waiting_ = 0;
  boost::asio::thread_pool thread_{1};
  boost::asio::steady_timer quiet_timer_{thread_};
};

api::Field log_integer(std::string name, std::string help, double min, double max = 1e15) {
  return {std::move(name), api::Type::kInteger, std::move(help), false, min, max};
}

api::Field log_run_field(std::string help, bool required) {
  api::Field field = log_integer("run", std::move(help), 1);
  field.required = required;
  return field;
}

std::vector<api::Field> log_read_fields() {
  using api::Type;
  return {
      log_run_field("The run's id; by default the latest", false),
      {"from_s", Type::kNumber, "Start at this time in the run", false, 0, 1e9},
      {"to_s", Type::kNumber, "End just before this time", false, 0, 1e9},
      {"columns", Type::kArray, "Names of the columns wanted; by default all", false, 1, 256},
      log_integer("points", "Give an overview of at most this many points", 1, 10000),
      log_integer("limit", "The most rows in a page; by default 1000, or about 1 MB of csv", 1,
                  65536),
      log_integer("from_tick", "For a later page: the last reply's next_tick", 0),
      log_integer("to_tick", "For a later page: the first reply's to_tick", 0),
      {"follow", Type::kBoolean, "True keeps next_tick set until a live run has ended"},
      {.name = "encoding",
       .type = Type::kString,
       .help = "json gives rows; csv gives them as text; chunks gives the stored chunks in base64",
       .choices = {"json", "csv", "chunks"}}};
}

}  // namespace

void add_log_methods(api::Dispatcher& dispatcher, Recorder& recorder) {
  using api::Type;
  const auto on_worker = [worker = std::make_shared<LogWorker>(recorder)](LogQuery query) {
    return [worker, query](const api::Call& call) { worker->submit(call, query); };
  };
  const api::Field limit = log_integer("limit", "The most in a page; by default 100", 1, 200);
  const api::Field before = log_integer("before", "Only ids below this: the last reply's next", 1);

  dispatcher.add(
      {"log.runs",
       "Lists runs with their summary figures, newest first",
       {log_run_field("Only this run, with its settings and columns", false), before, limit},
       on_worker(logs::list_runs)});
  dispatcher.add({"log.events",
                  "Lists events, newest first unless `after` is given",
                  {log_run_field("Only this run's events", false), before,
                   log_integer("after", "Only ids above this, oldest first", 0), limit},
                  on_worker(logs::list_events)});
  dispatcher.add({"log.read", "Gives a page of a run's samples, or a min/max/mean overview",
                  log_read_fields(), on_worker(logs::read_run)});
  dispatcher.add({"log.update",
                  "Names, annotates or keeps a run",
                  {log_run_field("The run's id", true),
                   {"name", Type::kString, "A short name", false, 0, 200},
                   {"notes", Type::kString, "Free text", false, 0, 4096},
                   {"kept", Type::kBoolean, "True shields the run from the byte cap and deletion"}},
                  on_worker(logs::update_run)});
  dispatcher.add({"log.delete",
                  "Deletes a run that has ended and is not kept",
                  {log_run_field("The run's id", true)},
                  on_worker(logs::delete_run)});
}

}  // namespace motord
