#include "cli/lab/analyze/sweep.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>
#include <utility>

#include "cli/lab/csv_columns.h"
#include "cli/live/live_profile.h"
#include "control/identification/recording.h"
#include "daemon/log/download.h"

namespace motord::cli {
namespace {

constexpr double kSweepS = 12;

double sweep_top_hz(const Settings& settings) { return std::min(50.0, settings.loop.rate_hz / 8); }

Json sweep_segments(const Settings& settings) {
  constexpr double kSettleS = 1.5;
  const double duty = (settings.bridge_coasts ? 0.8 : 0.5) * settings.safety.max_duty;
  return {{{"type", "hold"}, {"duty", duty}, {"duration_s", kSettleS}},
          {{"type", "chirp"},
           {"duty", duty},
           {"amplitude_duty", 0.1},
           {"frequency_hz", 0},
           {"end_frequency_hz", sweep_top_hz(settings)},
           {"duration_s", kSweepS}}};
}

control::Bode swept_response(control::Recording recording, const Settings& settings) {
  while (recording.input.size() > 2 && recording.input.back() == 0) recording.input.pop_back();
  const double period_s = 1 / settings.loop.rate_hz;
  const control::Grid grid = control::on_grid(recording, recording.input.size(), period_s);
  const auto points = std::min(static_cast<std::size_t>(kSweepS / period_s), grid.input.size());
  return control::measured_response(std::span(grid.input).last(points),
                                    std::span(grid.speed).last(points), period_s, 2,
                                    1.9 * std::numbers::pi * sweep_top_hz(settings));
}

}  // namespace

control::Bode sweep_live(api::Client& daemon, const Settings& settings) {
  const std::int64_t run = play_profile(daemon, sweep_segments(settings)).run;
  std::string csv;
  download_log(daemon, {.run = run, .columns = {"t_s", "duty", "measured_rpm"}},
               [&](std::string_view lines) { csv += lines; });
  CsvColumns columns = read_csv_columns(csv, {"t_s", "duty", "measured_rpm"});
  return swept_response({columns.values[0], columns.values[1], columns.values[2]}, settings);
}

control::Bode sweep_simulated(const SimulationOptions& options, const Settings& settings) {
  control::Recording recording;
  const SimulationResult result =
      simulate(options, settings, {parse_segments(sweep_segments(settings), settings)},
               [&](const Sample& sample, std::optional<double>) {
                 recording.time_s.push_back(sample.t_s);
                 recording.input.push_back(sample.duty);
                 recording.speed.push_back(sample.measured_rpm);
               });
  if (result.explain() != ExitStatus::kDone) throw std::runtime_error("the sweep did not finish");
  return swept_response(std::move(recording), settings);
}

}  // namespace motord::cli
