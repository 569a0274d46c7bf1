#include "cli/lab/csv_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "api/error.h"
#include "api/json_text.h"
#include "api/schema.h"
#include "cli/output/terminal.h"

namespace motord::cli {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view unpadded(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\"");
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(" \t\"") - first + 1);
}

class Lines {
 public:
  explicit Lines(std::string_view text)
      : rest_(text), end_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  std::optional<std::string_view> next() {
    if (rest_.empty()) return std::nullopt;
    std::string_view line = rest_.substr(0, rest_.find(end_));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    ++number_;
    return line;
  }
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  char end_;
  std::size_t number_ = 0;
};

void split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    if (separator != ' ' || i > start) cells.push_back(unpadded(line.substr(start, i - start)));
    start = i + 1;
  }
}

std::optional<double> number_in(std::string_view cell) {
  std::array<char, 64> copy{};
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.size() <= copy.size() && cell.find(',') != std::string_view::npos) {
    std::ranges::replace_copy(cell, copy.begin(), ',', '.');
    cell = {copy.data(), cell.size()};
  }
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// The separator that makes this line a row of data, if one does. A comma comes after those that
// allow a decimal comma.
std::optional<char> separator_of(std::string_view line) {
  Cells cells;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    split(line, separator, cells);
    const auto numbers = std::ranges::count_if(
        cells, [](std::string_view cell) { return number_in(cell).has_value(); });
    if (numbers >= 2 && (separator != ' ' || 2 * numbers >= std::ssize(cells))) return separator;
  }
  return std::nullopt;
}

// A title can hold numbers too, but then a header follows it.
std::optional<char> data_separator(std::string_view line, Lines below) {
  const std::optional<char> separator = separator_of(line);
  if (!separator) return std::nullopt;
  std::optional<std::string_view> next = below.next();
  while (next && next->find_first_not_of(" \t,;") == std::string_view::npos) next = below.next();
  if (!next) return separator;
  Cells cells;
  split(*next, *separator, cells);
  const bool numeric =
      std::ranges::any_of(cells, [](std::string_view cell) { return number_in(cell).has_value(); });
  return numeric && cells.size() > 1 ? separator : std::nullopt;
}

std::optional<std::size_t> find_column(const Cells& header, const std::string& wanted) {
  const std::string name = api::lowercased(unpadded(wanted));
  for (const bool with_unit : {true, false}) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (api::lowercased(unpadded(
              with_unit ? header[i] : header[i].substr(0, header[i].find_first_of("([")))) == name)
        found.push_back(i);
    }
    if (found.size() > 1)
      throw api::BadInput(fmt::format("more than one column is called {}; give its number instead",
                                      api::quote(wanted)));
    if (!found.empty()) return found[0];
  }
  return std::nullopt;
}

struct Layout {
  char separator = ',';
  std::size_t width = 0;
  std::vector<std::size_t> places;
  std::vector<std::string> names;
  std::string_view header;
};

// False unless every wanted column is in this header, or is given by its number.
bool place_columns(const Cells& header, const std::vector<std::string>& wanted, Layout& layout) {
  layout.places.clear();
  layout.names.clear();
  for (const std::string& name : wanted) {
    std::optional<std::size_t> place = find_column(header, name);
    const double number = number_in(name).value_or(0);
    const bool numbered =
        number >= 1 && number <= static_cast<double>(layout.width) && number == std::floor(number);
    if (!place && !numbered) return false;
    if (!place) place = static_cast<std::size_t>(number) - 1;
    layout.places.push_back(*place);
    layout.names.push_back(*place < header.size() && header.size() > 1 ? std::string(header[*place])
                                                                       : name);
  }
  return true;
}

// The header is the nearest line above the data that has the wanted names.
Layout layout_of(const std::vector<std::string_view>& above, std::string_view first_row,
                 char separator, const std::vector<std::string>& wanted) {
  Cells cells;
  split(first_row, separator, cells);
  Layout layout{separator, cells.size()};
  std::string seen;
  for (std::size_t line = above.size() + 1; line-- > 0;) {
    layout.header = line > 0 ? above[line - 1] : "";
    split(layout.header.substr(layout.header.starts_with('#') ? 1 : 0), separator, cells);
    if (cells.size() > 1) seen = printable(fmt::format("{}", fmt::join(cells, ", ")));
    if (!place_columns(cells, wanted, layout)) continue;
    // A row of units under the header belongs to the names.
    split(line > 0 && line < above.size() ? above[line] : "", separator, cells);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::size_t place = layout.places[i];
      if (place < cells.size() && !cells[place].empty())
        layout.names[i] += fmt::format(" ({})", cells[place]);
      layout.names[i] = printable(layout.names[i]);
    }
    return layout;
  }
  throw api::BadInput(fmt::format(
      "cannot find all of the columns {}. {}", fmt::join(wanted, ", "),
      seen.empty() ? fmt::format("There is no header, so give numbers from 1 to {}", layout.width)
                   : fmt::format("The header has: {:.300}", seen)));
}

// 1,234 is a fraction in one country and a thousand in another, so one file must not show both
// marks.
class DecimalMarks {
 public:
  void check(std::string_view cell) {
    comma_ = comma_ || cell.find(',') != std::string_view::npos;
    point_ = point_ || cell.find('.') != std::string_view::npos;
    if (comma_ && point_) {
      throw api::BadInput(
          fmt::format("{} is ambiguous, because the numbers hold both commas and points; save them "
                      "without thousands separators",
                      api::quote(cell)));
    }
  }

 private:
  bool comma_ = false;
  bool point_ = false;
};

void add_row(const Cells& cells, const Layout& layout, DecimalMarks& marks, CsvColumns& columns) {
  const auto filled = std::ranges::find_if(cells.rbegin(), cells.rend(),
                                           [](std::string_view cell) { return !cell.empty(); });
  if (filled == cells.rend()) return;
  if (std::cmp_greater(cells.rend() - filled, layout.width)) {
    throw api::BadInput(fmt::format(
        "it has more values than the first row's {}; is a decimal comma taken for a separator?",
        layout.width));
  }
  bool complete = true;
  for (std::size_t i = 0; i < layout.places.size(); ++i) {
    const std::string_view cell = layout.places[i] < cells.size() ? cells[layout.places[i]] : "";
    marks.check(cell);
    const std::optional<double> value = cell.empty() ? NAN : number_in(cell);
    if (!value || std::abs(*value) > kLargestCsvValue)
      throw api::BadInput(
          fmt::format("{} is {}, which is not a number", layout.names[i], api::quote(cell)));
    complete = complete && !std::isnan(*value);
    columns.values[i].push_back(*value);
  }
  if (complete) return;
  ++columns.incomplete_rows;
  for (auto& column : columns.values) column.pop_back();
}

}  // namespace

CsvColumns read_csv_columns(std::string_view text, const std::vector<std::string>& wanted) {
  constexpr std::size_t kMostLinesAbove = 1000;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Lines lines(text);
  std::vector<std::string_view> above;
  std::optional<std::string_view> line;
  std::optional<char> separator;
  while (above.size() < kMostLinesAbove && (line = lines.next()) &&
         !(separator = data_separator(*line, lines)))
    above.push_back(*line);
  if (!separator && text.find('\0') != std::string_view::npos)
    throw api::BadInput("it is UTF-16 or a spreadsheet; save it as CSV in UTF-8");
  if (!separator)
    throw api::BadInput(
        fmt::format("there is no row of numbers in its first {} lines", kMostLinesAbove));

  const Layout layout = layout_of(above, *line, *separator, wanted);
  CsvColumns columns{layout.names, std::vector<std::vector<double>>(wanted.size())};
  DecimalMarks marks;
  Cells cells;
  for (; line; line = lines.next()) {
    if (line->starts_with("# ") || *line == layout.header) continue;
    split(*line, layout.separator, cells);
    try {
      add_row(cells, layout, marks, columns);
    } catch (const api::BadInput& error) {
      throw api::BadInput(fmt::format("line {}: {}", lines.number(), error.what()));
    }
  }
  return columns;
}

}  // namespace motord::cli
