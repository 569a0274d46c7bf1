// Anyone's CSV file, through to the even grid that models are fitted on.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "api/error.h"
#include "cli/invocation.h"
#include "cli/lab/csv_columns.h"
#include "cli/lab/recording_source.h"
#include "tests/fuzz/target.h"

namespace motord::fuzz {
namespace {

std::string table_of(std::string head, const char* row) {
  for (int i = 0; i < 12; ++i) head += fmt::format(fmt::runtime(row), i, i % 3, i * i);
  return head;
}

Texts csv_seeds() {
  return {
      table_of("t_s,duty,measured_rpm\n", "{},0.{},{}\n"),
      table_of("\xEF\xBB\xBFTime (ms);\"U [V]\";n\r\n", "{};{},5;{}\r\n") + ";;\r\n",
      table_of("# Bench 3\n\ntime\tvolts\tangle\ns\tV\trad\n", "{}\t{}\t{}e-3\n") + "12\tNaN\t1",
      table_of("", "  {}  -{}  +{}\n"),
      table_of("", "{}e-9|{}e90|{}e90\n"),
      table_of("a,b,c,\n", "\"{}\",\"{}\",\"{}\",\n")};
}

void require_finite(const std::vector<double>& values, std::size_t size, std::string_view what) {
  require(values.size() == size, "columns are equally long", what);
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
          "values are finite", what);
}

bool test_recording(const cli::RecordingSource& source) {
  cli::Invocation invocation;
  control::Recording recording;
  if (!accepts<api::BadInput>([&] { recording = source.read(invocation); })) return false;
  const std::size_t count = recording.time_s.size();
  require_finite(recording.time_s, count, "times");
  require_finite(recording.input, count, "inputs");
  require_finite(recording.speed, count, "speeds");
  require(std::ranges::is_sorted(recording.time_s), "time never goes back");

  double period_s = 0;
  if (!accepts<std::invalid_argument>([&] { period_s = usual_period_s(recording, count); }))
    return false;
  // A grid may have a million points, which is too slow to make for every input.
  if (recording.time_s.back() / period_s > 5000) return true;
  const control::Grid grid = on_grid(recording, count, period_s);
  require_finite(grid.input, grid.speed.size(), "the grid's inputs");
  require_finite(at_sample_times(grid.speed, period_s, recording), count, "the grid's speeds");
  return true;
}

void require_same_from_windows(std::string_view input) {
  const auto values_of = [](std::string_view text) {
    cli::CsvColumns columns;
    accepts<api::BadInput>([&] { columns = cli::read_csv_columns(text, {"1", "2"}); });
    return columns.values;
  };
  if (input.find_first_of("\r\xEF\xFE\xFF") != std::string_view::npos) return;
  std::string saved = "\xEF\xBB\xBF";
  for (const std::string& line : lines_of(input)) saved += line + "\r\n";
  require(values_of(saved) == values_of(input), "a byte-order mark and CRLF change nothing");
}

bool test_csv(std::string_view input) {
  require_same_from_windows(input);
  const std::string file = file_holding(input);
  test_recording({.file = file});
  test_recording({.file = file, .time = "1", .input = "2", .position = "3"});
  return test_recording({.file = file, .time = "1", .input = "2", .speed = "3"});
}

}  // namespace

Target csv_target() { return {csv_seeds, test_csv}; }

}  // namespace motord::fuzz
