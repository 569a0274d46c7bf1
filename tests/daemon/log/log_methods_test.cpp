#include <rapidcheck.h>

#include <algorithm>
#include <map>

#include "daemon/log/csv.h"
#include "tests/daemon/log/log_fixture.h"

namespace motord {
namespace {

using testing::HasSubstr;

class LogMethods : public LogFixture {
 protected:
  LogMethods() { open(); }
};

TEST_F(LogMethods, ReadsALiveRunUpToTheCall) {
  recorder_->begin_run({.rate_hz = 1000});
  recorder_->append({.tick = 0, .duty = 0.123456});
  recorder_->append({.tick = 2, .duty = NAN});
  const Json page = call("log.read", {{"columns", {"duty", "tick"}}});
  EXPECT_EQ(page["rows"], Json::parse("[[0.12346, 0], [null, 2]]"));
  EXPECT_EQ(page["live"], true);
  EXPECT_EQ(listed(1)["missed"], 1);
  recorder_->end_run();
  EXPECT_EQ(call("log.read")["live"], false);
}

TEST_F(LogMethods, PagesHoldEachSampleAndGapOfTheRangeOnce) {
  recorder_->begin_run({.rate_hz = 1000});
  append(0, 1024);
  recorder_->note_dropped(76);
  append(1100, 3000);
  recorder_->note_dropped(5);
  EXPECT_TRUE(rc::check([&] {
    const int first = *rc::gen::inRange(0, 1500);
    const int end = first + *rc::gen::inRange(1, 2000);
    Json request = {{"from_s", first / 1e3}, {"to_s", end / 1e3}, {"columns", {"tick"}}};
    request["limit"] = *rc::gen::element(100, 512, 1024, 5000);
    std::vector<int> ticks;
    int dropped = 0;
    for (bool more = true; more; more = !request["from_tick"].is_null()) {
      const Json page = call("log.read", request);
      for (const Json& row : page["rows"]) ticks.push_back(row[0]);
      for (const Json& gap : page["gaps"]) dropped += gap["samples"].get<int>();
      request["from_tick"] = page["next_tick"];
    }
    std::vector<int> expected;
    for (int tick = first; tick < std::min(end, 3000); ++tick) {
      if (tick < 1024 || tick >= 1100) expected.push_back(tick);
    }
    RC_ASSERT(ticks == expected);
    RC_ASSERT(dropped == (first < 1100 && end > 1024 ? 76 : 0) + (end > 3000 ? 5 : 0));
  }));
}

TEST_F(LogMethods, CsvPagesAddUpToTheDownload) {
  recorder_->begin_run({.rate_hz = 1000});
  append(0, 1500);
  append(1600, 12000);
  const auto all_pages = [&](Json request) {
    request["encoding"] = "csv";
    std::string text;
    for (bool more = true; more; more = !request["from_tick"].is_null()) {
      const Json page = call("log.read", request);
      const std::string rows = page["csv"];
      EXPECT_LE(std::ranges::count(rows, '\n'), request.value("limit", 65536));
      EXPECT_LT(rows.size(), 1'300'000);
      text += rows;
      request["from_tick"] = page["next_tick"];
    }
    return text;
  };
  const auto downloaded_rows = [&](const DownloadOptions& options) {
    std::string text;
    download(options, text);
    return text.substr(text.find('\n') + 1);
  };
  EXPECT_TRUE(all_pages(Json::object()) == downloaded_rows({}));
  EXPECT_TRUE(rc::check([&] {
    const double from_s = *rc::gen::inRange(0, 2000) / 1e3;
    const double to_s = from_s + *rc::gen::inRange(0, 2000) / 1e3;
    const std::vector<std::string> columns{"duty", "tick"};
    const int limit = *rc::gen::element(100, 512, 1024, 5000);
    RC_ASSERT(
        all_pages({{"from_s", from_s}, {"to_s", to_s}, {"columns", columns}, {"limit", limit}}) ==
        downloaded_rows({.from_s = from_s, .to_s = to_s, .columns = columns}));
  }));
  EXPECT_THAT(refusal("log.read", {{"encoding", "csv"}, {"points", 5}}), HasSubstr("no points"));
}

TEST_F(LogMethods, OverviewAgreesWithTheSamples) {
  recorder_->begin_run({.rate_hz = 1000});
  append(0, 20000);
  append(30000, 70000);
  EXPECT_TRUE(rc::check([&] {
    const int first = *rc::gen::inRange(0, 15000);
    const int end = 70000 - *rc::gen::inRange(0, 50000);
    const int points = *rc::gen::element(1, 3, 50, 400);
    const Json view = call("log.read", {{"from_s", first / 1e3},
                                        {"to_s", end / 1e3},
                                        {"points", points},
                                        {"columns", {"tick", "speed_rpm"}}});
    RC_ASSERT(std::ssize(view["samples"]) <= points);
    int tick = first;
    for (std::size_t point = 0; point < view["samples"].size(); ++point) {
      logs::Extent speed;
      for (; tick <= view["max"][point][0]; ++tick) {
        if (tick < 20000 || tick >= 30000) speed.add(to_fixed(log_sample(tick).speed_rpm, 4));
      }
      const auto shown = [&](const char* key) { return to_fixed(view[key][point][1], 4); };
      RC_ASSERT(view["samples"][point].get<std::int64_t>() == speed.count);
      RC_ASSERT(shown("min") == speed.min && shown("max") == speed.max);
      RC_ASSERT(std::abs(shown("mean") - speed.mean()) <= 1);
    }
    RC_ASSERT(tick == (end > 30000 ? end : 20000));
  }));
}

TEST_F(LogMethods, OverviewOfAShortRangeSharesItsTicksEvenly) {
  record(3000);
  EXPECT_TRUE(rc::check([&] {
    const int first = *rc::gen::inRange(0, 1500);
    const int ticks = *rc::gen::inRange(1, 1500);
    const int points = *rc::gen::inRange(6, 300);
    std::map<int, int> expected;
    for (int tick = 0; tick < ticks; ++tick) ++expected[tick * points / ticks];
    Json samples;
    for (const auto& [point, count] : expected) samples.push_back(count);
    const Json view = call("log.read", {{"from_tick", first},
                                        {"to_tick", first + ticks},
                                        {"points", points},
                                        {"columns", {"duty"}}});
    RC_ASSERT(view["samples"].dump() == samples.dump());
  }));
}

TEST_F(LogMethods, OverviewComesFromSummaries) {
  record(66000);
  const Json request = {{"points", 16}, {"to_s", 65.536}};
  const Json view = call("log.read", request);
  run_sql("DELETE FROM chunks; DELETE FROM summaries WHERE level < 2");
  EXPECT_EQ(view["samples"].size(), 16);
  EXPECT_EQ(call("log.read", request), view);
}

TEST_F(LogMethods, ListsFiguresAndSettings) {
  recorder_->begin_run({"step", "wet", "pid", R"({"a": 1})", 100});
  recorder_->append({.tick = 0, .reference_rpm = 1, .duty = -0.5, .late_us = 9, .closed_loop = 1});
  recorder_->append(
      {.tick = 1, .speed_rpm = -7, .duty = 0.25, .late_us = INFINITY, .closed_loop = 1});
  recorder_->append({.tick = 2, .speed_rpm = 6});  // Coasting is no tracking error.
  const Json run = listed(1);
  const Json expected = {
      {"name", "step"},      {"notes", "wet"},         {"controller", "pid"},
      {"duration_s", 0.03},  {"samples", 3},           {"rms_error_rpm", 5},
      {"peak_speed_rpm", 7}, {"peak_duty", 0.5},       {"worst_late_us", 9},
      {"state", "live"},     {"settings", {{"a", 1}}}, {"version", MOTORD_VERSION}};
  for (const auto& entry : expected.items()) EXPECT_EQ(run[entry.key()], entry.value());
}

TEST_F(LogMethods, PagesRunsAndEventsAcrossARestart) {
  record(1);
  record(0);
  recorder_->add_event({"command", "first"});
  open();
  recorder_->begin_run({});
  EXPECT_EQ(recorder_->status()["run"], 3);
  recorder_->add_event({"command", "second", std::string(5000, 'x'), "bench"});

  const Json runs = call("log.runs", {{"limit", 2}});
  EXPECT_EQ(runs["runs"][0]["id"], 3);
  const Json rest = call("log.runs", {{"before", runs["next"]}});
  EXPECT_EQ(rest["runs"].size(), 1);
  EXPECT_EQ(rest["next"], nullptr);
  EXPECT_EQ(call("log.events")["events"][0]["message"], std::string(1024, 'x'));
  EXPECT_EQ(call("log.events", {{"after", 0}, {"limit", 1}})["next"], 1);
  EXPECT_EQ(call("log.events", {{"run", 3}})["events"].size(), 1);
}

TEST_F(LogMethods, DeletesOnlyEndedRunsThatAreNotKept) {
  record(300000);
  const std::int64_t bytes = recorder_->status()["bytes"];
  recorder_->begin_run({});
  EXPECT_EQ(call("log.update", {{"run", 1}, {"kept", true}, {"name", "it's"}})["name"], "it's");
  EXPECT_THAT(refusal("log.delete", {{"run", 1}}), HasSubstr("is kept"));
  EXPECT_THAT(refusal("log.delete", {{"run", 2}}), HasSubstr("in progress"));
  call("log.update", {{"run", 1}, {"kept", false}});
  call("log.delete", {{"run", 1}});
  EXPECT_THAT(refusal("log.read", {{"run", 1}}), HasSubstr("no run 1"));
  for (int i = 0; i < 5; ++i) recorder_->flush();
  EXPECT_LT(recorder_->status()["bytes"], bytes / 2);
}

TEST_F(LogMethods, NamesWhatIsWrongWithARequest) {
  EXPECT_THAT(refusal("log.read"), HasSubstr("no runs yet"));
  // Before the store is looked at, so these never wait in the queue.
  for (const Json& bulky : {Json(std::string(65, 'x')), Json::parse("[[], []]")}) {
    EXPECT_THAT(refusal("log.read", {{"columns", Json::array({bulky})}}),
                HasSubstr("must be a name"));
  }
  record(10);
  EXPECT_THAT(refusal("log.read", {{"columns", {"sped"}}}), HasSubstr("no column \"sped\""));
  EXPECT_THAT(refusal("log.read", {{"columns", {3}}}), HasSubstr("no column 3"));
  EXPECT_THAT(refusal("log.read", {{"from_s", 2}, {"to_s", 1}}), HasSubstr("to_s"));
  EXPECT_THAT(refusal("log.read", {{"points", 10000}}), HasSubstr("at most 65536"));
  EXPECT_EQ(call("log.read", {{"from_s", 5}, {"points", 9}})["samples"], Json::array());
}

TEST_F(LogMethods, DownloadsTheRunAsItStoodAtTheStart) {
  recorder_->begin_run({.rate_hz = 1000});
  append(0, 200000);
  std::string expected = csv_header();
  for (int tick = 0; tick < 200000; ++tick) append_csv_row(expected, log_sample(tick));
  std::int64_t pages = 0;
  const auto keep_recording = [&](double) { recorder_->append(log_sample(200000 + pages++)); };
  std::string text;
  const Download result = download({.on_progress = keep_recording}, text);
  EXPECT_GT(pages, 1);
  EXPECT_TRUE(result.live);
  EXPECT_EQ(result.rows, 200000);
  EXPECT_TRUE(text == expected);
}

TEST_F(LogMethods, FollowsARunToItsEndWithEachRowAndGapOnce) {
  recorder_->begin_run({.rate_hz = 1000});
  std::string expected = csv_header();
  std::int64_t tick = 0;
  int waits = 0;
  const auto record_more = [&] {
    // Of every four waits, two lengthen a gap and one brings nothing.
    for (const auto end = tick + (++waits % 4 == 0 ? 0 : 700); tick < end; ++tick) {
      if (waits % 4 == 1) {
        recorder_->append(log_sample(tick));
        append_csv_row(expected, log_sample(tick));
      } else {
        recorder_->note_dropped(1);
      }
    }
    if (waits == 11) recorder_->end_run();
    recorder_->flush();
  };
  std::string text;
  const Download result = download({.wait_for_more = record_more}, text);
  EXPECT_EQ(waits, 11);
  EXPECT_EQ(result.rows, 3 * 700);
  EXPECT_EQ(result.gaps.dropped, 6 * 700);
  EXPECT_TRUE(text == expected);
}

TEST_F(LogMethods, FollowsARangeThatLiesAheadAndStopsAtItsEnd) {
  recorder_->begin_run({.rate_hz = 1000});
  std::int64_t tick = 0;
  const auto record_more = [&] {
    recorder_->append(log_sample(tick++));
    recorder_->flush();
  };
  std::string text;
  download({.from_s = 0.003, .to_s = 0.006, .columns = {"tick"}, .wait_for_more = record_more},
           text);
  EXPECT_EQ(text, "tick\n3\n4\n5\n");
}

TEST_F(LogMethods, DownloadsARangeAsJsonLines) {
  recorder_->begin_run({.rate_hz = 100});
  for (int tick = 0; tick < 20; ++tick) recorder_->append({.tick = tick, .duty = NAN});
  std::string text;
  download({1, 0.07, 0.09, {"tick", "duty"}, LogFormat::kJsonLines}, text);
  EXPECT_EQ(text, "{\"tick\":7,\"duty\":null}\n{\"tick\":8,\"duty\":null}\n");
}

TEST_F(LogMethods, ADamagedChunkCostsOnlyItsOwnSamples) {
  record(3000);
  run_sql("UPDATE chunks SET data = substr(data, 1, 99) WHERE first_tick = 1024");
  const Json page = call("log.read", {{"limit", 5000}, {"columns", {"tick"}}});
  EXPECT_EQ(page["rows"].size(), 3000 - 1024);
  EXPECT_EQ(page["gaps"].at(0)["reason"], "damaged");
  std::string text;
  EXPECT_EQ(download({}, text).gaps.damaged, 1024);
}

TEST_F(LogMethods, OpensARunWithOtherColumns) {
  record(2);
  logs::Database database(store_file(), logs::Database::Mode::kExisting);
  database.run("UPDATE runs SET columns = ?",
               R"([{"name":"tick","decimals":0},{"name":"current_a","decimals":2}])");
  database.run("UPDATE chunks SET data = ?", logs::Blob{logs::encode_chunk({{0, 1}, {125, -3}})});
  std::string text;
  download({}, text);
  EXPECT_EQ(text, "current_a\n1.25\n-0.03\n");
}

}  // namespace
}  // namespace motord
