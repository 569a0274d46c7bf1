// Stored chunks and summaries, and what motorctl makes of a `log.read` reply. An input is a reply
// on one line and then a chunk's bytes, which are tried as they are and after compressing them, to
// get past zstd's checksum.

#include <zstd.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "api/json_text.h"
#include "daemon/log/download.h"
#include "daemon/log/store/summary.h"
#include "tests/fuzz/target.h"

namespace motord::fuzz {
namespace {

constexpr std::size_t kSeedColumns = 3;

std::string compressed(std::string_view plain) {
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), 1));
  return frame;
}

std::string expanded(std::string_view frame) {
  std::string plain(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  ZSTD_decompress(plain.data(), plain.size(), frame.data(), frame.size());
  return plain;
}

Texts chunk_seeds() {
  const std::string reply =
      R"({"run":1,"live":false,"from_tick":0,"to_tick":9,"next_tick":3,"decimals":[0,6,4],)"
      R"("columns":["tick","t_s","duty"],"gaps":[{"reason":"dropped","samples":2},)"
      R"({"reason":"dropped","samples":1}],"chunks":[{"data":"CHUNK","samples":4}]})"
      "\n";
  const std::string samples =
      logs::encode_chunk({{0, 1, 2, 3}, {0, 1000, 2000, 3000}, {-7, kMissingValue, 90'000, 4}});
  const std::string summary = logs::encode_summary({{4, 0, 3, 6}, {}, {3, -7, 900, 897}});
  return {reply + samples, reply + expanded(samples), "\n" + summary, "\n" + expanded(summary)};
}

bool test_frame(std::string_view frame) {
  const auto chunk = logs::decode_chunk(frame, kSeedColumns);
  const auto some = logs::decode_columns(frame, {true, false, true});
  if (chunk) {
    require(some && some->back() == chunk->back(), "skipping a column changes no other");
    require(logs::decode_chunk(logs::encode_chunk(*chunk), kSeedColumns) == chunk,
            "a chunk comes back the same");
  }
  auto summary = logs::decode_summary(frame, kSeedColumns);
  if (!summary) return chunk.has_value();
  require(logs::decode_summary(logs::encode_summary(*summary), kSeedColumns).has_value(),
          "a summary can be stored again");
  logs::merge_summary(*summary, logs::Summary(*summary));
  for (const logs::Extent& extent : *summary) {
    require(extent.count == 0 ||
                (extent.count > 0 && extent.min <= extent.mean() && extent.mean() <= extent.max),
            "a summary's mean is between its extremes");
  }
  return true;
}

// motorctl reports whatever a wrong reply makes these throw.
void test_reply(Json page, const std::string& frame, LogFormat format) {
  namespace base64 = boost::beast::detail::base64;
  std::string data(base64::encoded_size(frame.size()), '\0');
  base64::encode(data.data(), frame.data(), frame.size());
  const Json::json_pointer first_data("/chunks/0/data");
  if (page.contains(first_data) && page.at(first_data) == "CHUNK") page.at(first_data) = data;

  int pages = 0;
  const PageReader read = [&](const Json& /*request*/) {
    if (++pages == 2) page["next_tick"] = nullptr;
    return page;
  };
  std::string text;
  Download download;
  if (!accepts<std::exception>([&] {
        download = download_log(read, {.format = format, .on_progress = [](double) {}},
                                [&](std::string_view lines) { text += lines; });
      })) {
    return;
  }
  const Texts lines = lines_of(text);
  const bool is_csv = format == LogFormat::kCsv;
  require(std::ssize(lines) == download.rows + (is_csv ? 1 : 0), "each row is one line", text);
  for (const std::string& line : lines) {
    require(is_csv ? std::ranges::count(line, ',') + 2 == std::ssize(page.at("columns"))
                   : Json::accept(line),
            "each line is well formed", line);
  }
}

bool test_chunks(std::string_view input) {
  const std::size_t newline = input.find('\n');
  const std::string_view bytes = input.substr(newline + 1);
  const std::string frame = compressed(bytes);
  Json page;
  if (accepts<api::BadInput>([&] { page = api::parse_json(input.substr(0, newline)); })) {
    for (const LogFormat format : {LogFormat::kCsv, LogFormat::kJsonLines})
      test_reply(page, frame, format);
  }
  return test_frame(bytes) || test_frame(frame);
}

}  // namespace

Target chunks_target() { return {chunk_seeds, test_chunks}; }

}  // namespace motord::fuzz
