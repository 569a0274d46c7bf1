#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace motord {

// The log holds each value as a whole number of its column's last decimal place.
inline constexpr std::int64_t kMissingValue = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kLargestFixed = 4e18;  // The difference of any two values still fits.
inline constexpr auto kPowersOfTen =
    std::to_array<double>({1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12});
inline constexpr std::size_t kMaxFixedChars = 21;  // A sign, 19 digits and a point.

inline std::int64_t to_fixed(double value, int decimals) {
  const double scaled = value * kPowersOfTen.at(decimals);
  return std::abs(scaled) < static_cast<double>(kLargestFixed) ? std::llrint(scaled)
                                                               : kMissingValue;
}

// Writes at most kMaxFixedChars, and nothing for a missing value. Returns the end.
char* write_fixed(char* out, std::int64_t value, int decimals);

}  // namespace motord
