// Fills a log store through the daemon's own writer, far faster than a daemon could.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "daemon/log/store/store.h"
#include "daemon/log/write/run_writer.h"
#include "daemon/settings/setting_values.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord {
namespace {

constexpr const char* kStoreUsage = R"(Usage: store_bench STATE_DIR HOURS...
Adds a run of each length, and an event for each run, to the log in STATE_DIR.
It applies no cap; allow about 80 MiB an hour in the daemon's log.max_mib.
)";

constexpr const char* kVariedScenario = R"({
  "segments": [
    {"type": "hold", "rpm": 30, "duration_s": 15},
    {"type": "ramp", "rpm": 60, "duration_s": 10},
    {"type": "sine", "rpm": 30, "amplitude_rpm": 15, "frequency_hz": 1, "duration_s": 25},
    {"type": "square", "rpm": 0, "amplitude_rpm": 40, "frequency_hz": 0.2, "duration_s": 20},
    {"type": "chirp", "rpm": 35, "amplitude_rpm": 10, "frequency_hz": 0.1, "end_frequency_hz": 4,
     "duration_s": 20},
    {"type": "prbs", "rpm": -25, "amplitude_rpm": 10, "frequency_hz": 2, "duration_s": 15},
    {"type": "hold", "rpm": 8, "duration_s": 15}],
  "events": [{"at_s": 8, "load_nm": 0.3}, {"at_s": 40, "load_nm": 0},
             {"at_s": 75, "inertia_scale": 2}, {"at_s": 110, "supply_v": 10}]})";

// Two minutes of real ticks, which a longer run repeats. Each chunk of about a second is compressed
// alone, so the repeats save no bytes.
std::vector<Sample> varied_ticks(const Settings& settings) {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  std::lognormal_distribution<double> late_us(std::log(12), 0.6);
  std::lognormal_distribution<double> compute_us(std::log(15), 0.3);
  std::vector<Sample> ticks;
  VirtualBench(settings).play(parse_scenario(Json::parse(kVariedScenario), settings),
                              [&](const Report& report) {
                                if (report.fault != Fault::kNone)
                                  throw std::runtime_error("the simulated motor faulted");
                                Sample& sample = ticks.emplace_back(report.sample);
                                sample.late_us = late_us(random);
                                sample.compute_us = compute_us(random);
                              });
  return ticks;
}

void write_repeated_run(logs::Store& store, RunInfo info, const std::vector<Sample>& ticks,
                        double hours) {
  constexpr std::int64_t kTicksPerCommit = 1 << 20;
  logs::Database& database = store.database();
  info.id = store.last_run_id() + 1;
  info.started_unix_s = static_cast<double>(std::time(nullptr));
  store.add_event({"command", "profile.run", "profile.run with 7 segments", "store_bench", 0,
                   info.started_unix_s, info.id});
  logs::RunWriter writer(info);
  const std::int64_t length = std::llround(hours * 3600 * info.rate_hz);
  for (std::int64_t tick = 0; tick < length; ++tick) {
    const std::int64_t lap = tick / std::ssize(ticks);
    Sample sample = ticks[tick % std::ssize(ticks)];
    sample.tick = tick;
    sample.t_s = static_cast<double>(tick) / info.rate_hz;
    sample.position_rev += static_cast<double>(lap) * ticks.back().position_rev;
    writer.add(database, sample);
    if ((tick + 1) % kTicksPerCommit == 0) database.run_script("COMMIT; BEGIN");
  }
  writer.save(database, true);
}

void fill_store(const std::string& state_dir, const std::vector<double>& run_hours) {
  const Settings settings = resolve_settings(checked_values({{"control.controller", "rtnn"}}));
  const std::vector<Sample> ticks = varied_ticks(settings);
  const RunInfo info{.controller = settings.controller,
                     .settings_json = all_values(settings).dump(),
                     .rate_hz = settings.loop.rate_hz};
  logs::Store store(state_dir, std::numeric_limits<std::int64_t>::max());
  store.database().run_script("PRAGMA synchronous = OFF; BEGIN");
  for (const double hours : run_hours) write_repeated_run(store, info, ticks, hours);
  store.database().run_script("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace
}  // namespace motord

int main(int argc, char** argv) {
  try {
    std::vector<double> run_hours;
    for (int i = 2; i < argc; ++i) run_hours.push_back(std::strtod(argv[i], nullptr));
    const auto is_length = [](double hours) { return hours > 0 && hours <= 1000; };
    if (!run_hours.empty() && std::ranges::all_of(run_hours, is_length)) {
      motord::fill_store(argv[1], run_hours);
      return 0;
    }
    std::fputs(motord::kStoreUsage, stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "store_bench: %s\n", error.what());
  }
  return 1;
}
