// Replies and summaries that are well formed, but that no motord writes.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "daemon/log/download.h"
#include "daemon/log/store/chunk.h"
#include "daemon/log/store/summary.h"

namespace motord::logs {
namespace {

// With every page the same.
Download download_reply_with(const Json& changes) {
  Json page = Json::parse(R"({"run": 1, "live": false, "from_tick": 0, "to_tick": 9,
      "next_tick": null, "columns": ["tick", "duty"], "decimals": [0, 5],
      "gaps": [{"reason": "dropped", "samples": 2}], "chunks": [{"data": "", "samples": 7}]})");
  page.update(changes);
  return download_log([&](const Json& /*request*/) { return page; }, {}, [](std::string_view) {});
}

TEST(DamagedLogReply, IsRefusedByName) {
  const Download sound = download_reply_with(Json::object());
  EXPECT_EQ(sound.gaps.dropped, 2);
  EXPECT_EQ(sound.gaps.damaged, 7);

  Json flaws = Json::parse(R"([
      {"run": 1e277}, {"from_tick": -1}, {"to_tick": 18446744073709551615}, {"next_tick": 0.5},
      {"next_tick": 0}, {"next_tick": 9}, {"decimals": [0, 1e266]}, {"decimals": [0, 4294967297]},
      {"columns": ["tick"]}, {"columns": ["tick", "a,b"]}, {"columns": ["tick", "=1+1"]},
      {"chunks": [{"data": "", "samples": -7}]},
      {"gaps": [{"reason": "dropped", "samples": 9000000000000000},
                {"reason": "dropped", "samples": 9000000000000000}]}])");
  flaws.push_back({{"columns", std::vector<std::string>(kChunkRows + 1, "a")},
                   {"decimals", std::vector<int>(kChunkRows + 1)}});
  for (const Json& flaw : flaws) {
    EXPECT_THAT([&] { download_reply_with(flaw); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("damaged")))
        << flaw;
  }
}

TEST(DamagedSummary, IsRefusedIfNoSamplesCouldGiveIt) {
  const auto opens = [](std::int64_t count, std::int64_t min, std::int64_t max_above_min,
                        std::int64_t mean_above_min) {
    return decode_summary(encode_chunk({{count}, {min}, {max_above_min}, {mean_above_min}}), 1)
        .has_value();
  };
  EXPECT_TRUE(opens(256, -kLargestFixed, 2 * kLargestFixed, 5));
  EXPECT_FALSE(opens(-1, 0, 9, 5));
  EXPECT_FALSE(opens(INT64_MAX, 0, 9, 5));
  EXPECT_FALSE(opens(256, INT64_MIN, 9, 5));
  EXPECT_FALSE(opens(256, 1, INT64_MAX, 5));
  EXPECT_FALSE(opens(256, 0, -9, 0));
  EXPECT_FALSE(opens(256, 0, 9, 10));
}

}  // namespace
}  // namespace motord::logs
