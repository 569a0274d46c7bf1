#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>

#include "tests/daemon/log/log_fixture.h"

namespace motord {
namespace {

using testing::Contains;
using testing::HasSubstr;
using LogRecorder = LogFixture;

// While it lives, this process's writes to files fail as on a full disk.
class FailingWrites {
 public:
  FailingWrites() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit none{0, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &none);
  }
  FailingWrites(const FailingWrites&) = delete;
  FailingWrites& operator=(const FailingWrites&) = delete;
  ~FailingWrites() {
    setrlimit(RLIMIT_FSIZE, &before_);
    static_cast<void>(std::signal(SIGXFSZ, handler_));
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST_F(LogRecorder, StoresWithoutBeingAskedAndThenWritesNothingWhileIdle) {
  open();
  recorder_->begin_run({});
  append(0, 10);
  recorder_->end_run();
  logs::Database database(store_file(), logs::Database::Mode::kExisting);
  while (database.integer("SELECT samples FROM runs WHERE state = 'ended'") != 10) usleep(10000);

  const auto files = [&] { return contents(store_file()) + contents(store_file() += "-wal"); };
  const std::string before = files();
  call("log.read");
  usleep(600000);
  EXPECT_TRUE(files() == before);
}

TEST_F(LogRecorder, KeepsAllThatWasCommittedThroughKills) {
  std::minstd_rand delays(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose.
  for (int run = 1; run <= 200; ++run) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      Recorder doomed({folder_});
      doomed.begin_run({});
      for (std::int64_t tick = 0;; ++tick) {
        doomed.append(log_sample(tick));
        if (tick % 300 == 0 && doomed.flush() && write(ends[1], &tick, sizeof tick) < 0) _exit(1);
      }
    }
    ::close(ends[1]);
    std::int64_t committed = 0;
    EXPECT_GT(read(ends[0], &committed, sizeof committed), 0);
    usleep(delays() % 10000);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    while (read(ends[0], &committed, sizeof committed) > 0) {
    }
    ::close(ends[0]);

    open();
    std::string text;
    const Download result = download({}, text);
    EXPECT_GT(result.rows, committed);
    EXPECT_EQ(listed(run)["samples"], result.rows);
    EXPECT_EQ(listed(run)["state"], "interrupted");
    close();
  }
  EXPECT_THAT(event_codes(), testing::IsEmpty());
  logs::Database database(store_file(), logs::Database::Mode::kExisting);
  EXPECT_EQ(database.integer("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

TEST_F(LogRecorder, AFailingDiskLeavesACountedGap) {
  open();
  recorder_->begin_run({});
  append(0, 100);
  recorder_->flush();
  {
    const FailingWrites failing;
    append(100, 2000);
    recorder_->flush();
  }
  append(2000, 2100);
  EXPECT_EQ(call("log.read")["gaps"],
            Json::parse(R"([{"from_s": 0.1, "to_s": 2, "samples": 1900, "reason": "dropped"}])"));
  EXPECT_EQ(recorder_->status()["dropped"], 1900);
  EXPECT_EQ(recorder_->status()["samples"], 200);
  EXPECT_THAT(event_codes(), testing::ElementsAre("log_failing", "log_recovered"));
}

TEST_F(LogRecorder, AStalledDiskCostsBoundedMemory) {
  open();
  recorder_->begin_run({});
  logs::Database blocker(store_file(), logs::Database::Mode::kExisting);
  blocker.run("BEGIN IMMEDIATE");
  for (int tick = 0; tick < 70000; ++tick) recorder_->append({.tick = tick});
  blocker.run("COMMIT");
  EXPECT_EQ(listed(1)["samples"], logs::kMaxBacklogSamples);
  EXPECT_EQ(listed(1)["dropped"], 70000 - logs::kMaxBacklogSamples);
}

TEST_F(LogRecorder, TheCapRemovesTheOldestThatIsNotKept) {
  open(kMinLogBytes);
  record(20000);
  call("log.update", {{"run", 1}, {"kept", true}});
  record(20000);
  recorder_->begin_run({});
  append(0, 400000);

  EXPECT_EQ(listed(1)["samples"], 20000);
  EXPECT_THAT(refusal("log.read", {{"run", 2}}), HasSubstr("no run 2"));
  std::string text;
  const Download result = download({}, text);
  EXPECT_GT(result.gaps.removed, 0);
  EXPECT_EQ(result.rows + result.gaps.removed, 400000);
  EXPECT_EQ(call("log.read", {{"points", 1}})["samples"][0], listed(3)["samples"]);
  EXPECT_THAT(event_codes(), testing::ElementsAre("log_cap_reached", "log_cap_reached"));
  EXPECT_LE(file_size(store_file()) + file_size(store_file() += "-wal"), kMinLogBytes);
}

TEST_F(LogRecorder, KeptRunsThatFillTheCapStopRecording) {
  open(kMinLogBytes);
  recorder_->begin_run({});
  call("log.update", {{"run", 1}, {"kept", true}});
  append(0, 400000);
  const Json run = listed(1);
  EXPECT_EQ(run["removed"], 0);
  EXPECT_GT(run["dropped"], 0);
  EXPECT_EQ(run["samples"].get<int>() + run["dropped"].get<int>(), 400000);
  EXPECT_THAT(recorder_->status()["last_error"].dump(), HasSubstr("kept runs fill"));
}

TEST_F(LogRecorder, SetsADamagedStoreAsideWhole) {
  const std::string junk(9000, 'x');
  for (const char* aside : {"damaged-log-1", "damaged-log-2"}) {
    std::ofstream(store_file()) << junk;
    open();
    record(5);
    EXPECT_EQ(listed(1)["samples"], 5);
    EXPECT_TRUE(contents(folder_ / aside / logs::kStoreFileName) == junk);
    close();
  }
  EXPECT_THAT(event_codes(), Contains("log_set_aside"));
}

TEST_F(LogRecorder, CarriesOnAfterDamageInMidRun) {
  open();
  recorder_->begin_run({});
  append(0, 100);
  recorder_->flush();
  run_sql("DROP TABLE summaries");
  append(100, 600);
  const Json page = call("log.read");
  EXPECT_EQ(page["rows"].size(), 500);
  EXPECT_EQ(page["gaps"].at(0)["samples"], 100);
  logs::Database aside(folder_ / "damaged-log-1/log.sqlite", logs::Database::Mode::kExisting);
  EXPECT_EQ(aside.integer("SELECT samples FROM chunks"), 100);
}

TEST_F(LogRecorder, RefusesANewerStoreUntouched) {
  open();
  close();
  run_sql("PRAGMA user_version = 2");
  const std::string before = contents(store_file());
  EXPECT_THROW(open(), logs::RefusedStore);
  EXPECT_TRUE(contents(store_file()) == before);
}

TEST_F(LogRecorder, RefusesAFolderThatAnotherDaemonUses) {
  open();
  EXPECT_THROW(Recorder({folder_}), logs::RefusedStore);
}

TEST_F(LogRecorder, StartsOnAFailingDiskAndLeavesOldRunsAlone) {
  open();
  record(7);
  close();
  {
    const FailingWrites failing;
    open();
    record(20);
  }
  recorder_->flush();
  record(30);
  EXPECT_EQ(listed(1)["samples"], 7);
  EXPECT_EQ(call("log.read")["rows"].size(), 30);
  EXPECT_THAT(event_codes(), Contains("log_failing"));
}

TEST_F(LogRecorder, ARunBegunBeforeTheStoreOpensTakesTheNextFreeId) {
  open();
  record(7);
  record(8);
  close();
  const auto lock = folder_ / "log.lock";
  remove(lock);
  create_directory(lock);  // Keeps the store from being opened.
  open();
  recorder_->begin_run({});
  recorder_->add_event({"command", "speed.set"});
  append(0, 20);
  EXPECT_THAT(refusal("log.read"), HasSubstr("could not be stored"));
  EXPECT_EQ(recorder_->status()["run"], nullptr);

  remove(lock);
  append(20, 50);
  const Json page = call("log.read");
  EXPECT_EQ(page["run"], 3);
  EXPECT_EQ(page["rows"].size(), 30);
  EXPECT_EQ(page["gaps"].at(0)["samples"], 20);
  EXPECT_EQ(recorder_->status()["run"], 3);
  EXPECT_EQ(listed(1)["samples"], 7);
  EXPECT_EQ(call("log.events", {{"run", 3}})["events"].back()["code"], "speed.set");
  EXPECT_THAT(call("log.events", {{"run", 1}})["events"], testing::IsEmpty());
}

TEST_F(LogRecorder, AWallClockSteppedBackChangesNoOrder) {
  open();
  for (const char* code : {"first", "second"}) {
    record(5);
    recorder_->add_event({"test", code});
    recorder_->flush();
    // All that is stored so far now lies a day ahead of the clock.
    run_sql(
        "UPDATE runs SET started_unix_s = started_unix_s + 86400;"
        "UPDATE events SET time_unix_s = time_unix_s + 86400");
  }
  EXPECT_EQ(call("log.runs")["runs"][0]["id"], 2);
  EXPECT_EQ(call("log.read")["run"], 2);
  EXPECT_EQ(call("log.events")["events"][0]["code"], "second");
}

}  // namespace
}  // namespace motord
