#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace motord::cli {

// Sums of the squares of such values are still finite.
inline constexpr double kLargestCsvValue = 1e100;

struct CsvColumns {
  std::vector<std::string> names;  // As the header has them.
  std::vector<std::vector<double>> values;
  std::size_t incomplete_rows = 0;  // Left out, for an empty or NaN value.
};

// Reads the wanted columns of a table as people save one: commas, tabs, spaces, or semicolons with
// decimal commas; a byte-order mark; titles, units and empty rows; with or without a header. A
// column is wanted by its name, in any case and with or without its unit, or by its number from 1.
// Throws api::BadInput naming the line.
CsvColumns read_csv_columns(std::string_view text, const std::vector<std::string>& wanted);

}  // namespace motord::cli
