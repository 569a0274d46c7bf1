#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "daemon/log/csv.h"
#include "daemon/log/fixed_point.h"
#include "daemon/log/store/chunk.h"

namespace motord::logs {
namespace {

// Mixes noise, ramps and missing values, so that each order of difference is chosen.
Chunk any_chunk() {
  Chunk chunk(*rc::gen::inRange(1, 6));
  const int rows = *rc::gen::inRange(1, 80);
  for (auto& column : chunk) {
    const int power = *rc::gen::inRange(0, 3);
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto noise = *rc::gen::arbitrary<std::int64_t>();
      column.push_back(power == 0 ? noise : 1000 * row * (power == 2 ? row : 1) + noise % 3);
      if (noise % 41 == 1) column.back() = kMissingValue;
    }
  }
  return chunk;
}

std::string fixed_text(std::int64_t value, int decimals) {
  std::array<char, kMaxFixedChars> text{};
  return {text.data(), write_fixed(text.data(), value, decimals)};
}

TEST(LogChunk, ComesBackExactly) {
  EXPECT_TRUE(rc::check([] {
    const Chunk chunk = any_chunk();
    const std::string bytes = encode_chunk(chunk);
    RC_ASSERT(decode_chunk(bytes, chunk.size()).value_or(Chunk()) == chunk);
    RC_ASSERT(!decode_chunk(bytes, chunk.size() + 1).has_value());
    RC_ASSERT(!decode_chunk(bytes, chunk.size() - 1).has_value());
  }));
}

TEST(LogChunk, GivesOnlyTheWantedColumns) {
  EXPECT_TRUE(rc::check([] {
    Chunk chunk = any_chunk();
    const std::string bytes = encode_chunk(chunk);
    ColumnMask wanted;
    for (auto& column : chunk) {
      wanted.push_back(*rc::gen::arbitrary<bool>());
      if (!wanted.back()) column.clear();
    }
    RC_ASSERT(decode_columns(bytes, wanted).value_or(Chunk()) == chunk);
    wanted.push_back(false);
    RC_ASSERT(!decode_columns(bytes, wanted).has_value());
  }));
}

TEST(LogChunk, DamageNeverGivesOtherValues) {
  EXPECT_TRUE(rc::check([] {
    const Chunk chunk = any_chunk();
    const std::string bytes = encode_chunk(chunk);
    const auto mask = static_cast<char>(*rc::gen::inRange(1, 256));
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      RC_ASSERT(!decode_chunk(bytes.substr(0, at), chunk.size()).has_value());
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ mask);
      RC_ASSERT(decode_chunk(damaged, chunk.size()).value_or(chunk) == chunk);
    }
  }));
}

TEST(LogChunk, RefusesTooManyRows) {
  EXPECT_FALSE(decode_chunk(encode_chunk({std::vector<std::int64_t>(kChunkRows + 1)}), 1));
}

TEST(LogText, FixedPointHasEveryDigit) {
  EXPECT_EQ(fixed_text(-5, 3), "-0.005");
  EXPECT_EQ(fixed_text(0, 1), "0.0");
  EXPECT_EQ(fixed_text(-INT64_MAX, 12), "-9223372.036854775807");
  EXPECT_TRUE(rc::check([](std::int64_t value) {
    RC_PRE(value != kMissingValue);
    const int decimals = *rc::gen::inRange(0, 13);
    std::string digits = fmt::format("{:0{}}", std::abs(value), decimals + 1);
    if (decimals > 0) digits.insert(digits.size() - decimals, ".");
    RC_ASSERT(fixed_text(value, decimals) == (value < 0 ? "-" : "") + digits);
  }));
}

TEST(LogText, CsvLeavesMissingValuesEmpty) {
  std::string row;
  append_csv_row(row, {.t_s = 0.0015, .setpoint_rpm = NAN, .reference_rpm = -HUGE_VAL});
  EXPECT_TRUE(row.starts_with("0.001500,,,0.0000,")) << row;
  EXPECT_TRUE(csv_header().starts_with("t_s,setpoint_rpm,"));
  EXPECT_EQ(std::ranges::count(row, ','), std::ranges::count(csv_header(), ','));
}

}  // namespace
}  // namespace motord::logs
