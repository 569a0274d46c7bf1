#include "cli/lab/recording_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "api/error.h"
#include "api/schema.h"
#include "cli/lab/csv_columns.h"
#include "cli/output/terminal.h"
#include "daemon/files/files.h"
#include "daemon/log/download.h"

namespace motord::cli {
namespace {

CsvColumns columns_from(const RecordingSource& source, Invocation& invocation,
                        const std::vector<std::string>& wanted) {
  constexpr std::size_t kMostBytes = std::size_t{4} << 30U;
  if (source.file && source.run) throw api::BadInput("give a file or --run, not both");
  std::string text;
  if (source.file) {
    text = read_text_file(*source.file, kMostBytes);
  } else {
    download_log(invocation.daemon(), {.run = source.run, .columns = wanted},
                 [&](std::string_view lines) { text += lines; });
  }
  try {
    CsvColumns columns = read_csv_columns(text, wanted);
    if (columns.values[0].size() < 10) throw api::BadInput("it has fewer than ten whole rows");
    if (columns.incomplete_rows > 0)
      note(fmt::format("{} rows with a missing value are left out", columns.incomplete_rows));
    return columns;
  } catch (const api::BadInput& error) {
    const char* hint =
        source.input || source.time
            ? ""
            : ". If this is not motord's own log, give --time, --input and --speed or --position";
    throw api::BadInput(
        fmt::format("{}: {}{}", source.file.value_or("the run"), error.what(), hint));
  }
}

// From --time-unit, else from a word of the column's name, else seconds.
double seconds_per_unit(const std::optional<std::string>& given, const std::string& name) {
  static const std::map<std::string, double> units{
      {"s", 1},     {"ms", 1e-3}, {"msec", 1e-3},   {"millis", 1e-3},       {"milliseconds", 1e-3},
      {"us", 1e-6}, {"µs", 1e-6}, {"micros", 1e-6}, {"microseconds", 1e-6}, {"ns", 1e-9},
      {"min", 60}};
  if (given) {
    if (!units.contains(*given)) throw api::BadInput("--time-unit must be s, ms, us, ns or min");
    return units.at(*given);
  }
  std::string words = api::lowercased(name);
  std::ranges::replace_if(
      words, [](unsigned char letter) { return std::ispunct(letter) != 0 || letter == ' '; }, ',');
  for (const std::string& word : comma_separated(words)) {
    if (units.contains(word)) return units.at(word);
  }
  return name.ends_with("Ms") ? 1e-3 : 1;
}

}  // namespace

void RecordingSource::declare(Command& command) {
  command.take("FILE", &file, "A CSV file; without one, the daemon's latest run")
      .take("--run N", &run, "Another run of the daemon's")
      .take("--time COLUMN", &time,
            "By name, or by number from 1; motord's own logs need none of these")
      .take("--time-unit UNIT", &time_unit,
            "s, ms, us, ns or min; by default what the column's name says, else s")
      .take("--input COLUMN", &input, "What drove the motor, in any unit")
      .take("--speed COLUMN", &speed, "In any unit")
      .take("--position COLUMN", &position, "In place of a speed");
}

control::Recording RecordingSource::read(Invocation& invocation) const {
  if (speed && position) throw api::BadInput("give --speed or --position, not both");
  CsvColumns columns = columns_from(*this, invocation,
                                    {time.value_or("t_s"), input.value_or("duty"),
                                     position.value_or(speed.value_or("measured_rpm"))});
  control::Recording recording{std::move(columns.values[0]), std::move(columns.values[1]),
                               std::move(columns.values[2])};
  if (const auto back = std::ranges::is_sorted_until(recording.time_s);
      back != recording.time_s.end()) {
    throw api::BadInput(
        fmt::format("{} goes back from {} to {} in row {} of the data; the rows must be one "
                    "recording, in order",
                    columns.names[0], back[-1], *back, back - recording.time_s.begin() + 1));
  }
  const double scale = seconds_per_unit(time_unit, columns.names[0]);
  const double start = recording.time_s.front();
  for (double& time_s : recording.time_s) time_s = (time_s - start) * scale;
  if (columns.names[1] == "duty" && columns.names[2] == "measured_rpm") {
    // A run ends by coasting on an open bridge, which is not what a duty of zero does.
    const auto last_driven = std::find_if(recording.input.rbegin(), recording.input.rend() - 10,
                                          [](double duty) { return duty != 0; });
    const auto kept = static_cast<std::size_t>(recording.input.rend() - last_driven);
    for (auto* column : {&recording.time_s, &recording.input, &recording.speed})
      column->resize(kept);
  }
  if (position) recording.differentiate();
  const auto leap = std::ranges::find_if(
      recording.speed, [](double value) { return std::abs(value) > kLargestCsvValue; });
  if (leap != recording.speed.end()) {
    throw api::BadInput(fmt::format(
        "{} changes too fast to give a speed, {} s into the recording; is {} the time?",
        columns.names[2], recording.time_s[leap - recording.speed.begin()], columns.names[0]));
  }
  return recording;
}

control::Recording RecordingSource::read_pairs(Invocation& invocation) const {
  if (!input || !speed)
    throw api::BadInput("a curve needs --input for its x and --output for its y");
  CsvColumns columns = columns_from(*this, invocation, {*input, *speed});
  return {.input = std::move(columns.values[0]), .speed = std::move(columns.values[1])};
}

}  // namespace motord::cli
