#include "daemon/log/store/chunk.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <stdexcept>

namespace motord::logs {
namespace {

constexpr std::size_t kMaxOrder = 2;
constexpr std::size_t kMaxVarintBytes = 10;

// Differences wrap around, so every value survives, the missing one included.
using Word = std::uint64_t;

Word zigzag(Word value) { return (value << 1U) ^ (0 - (value >> 63U)); }
Word unzigzag(Word value) { return (value >> 1U) ^ (0 - (value & 1U)); }

char* put_varint(char* out, Word value) {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

bool take_varint(std::string_view& in, Word& value) {
  value = 0;
  for (unsigned shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const Word byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

bool skip_varints(std::string_view& in, std::size_t count) {
  // Each takes a byte or more, so no round passes the last of them.
  while (count > 0 && count <= in.size()) {
    const std::string_view bytes = in.substr(0, count);
    in.remove_prefix(count);
    for (const char byte : bytes) count -= static_cast<unsigned char>(byte) < 0x80 ? 1 : 0;
  }
  return count == 0;
}

// The latest value of a column, with its first and second differences.
struct Differences {
  Word value = 0;
  Word step = 0;
  Word bend = 0;

  void advance(std::int64_t next) {
    const Word next_step = static_cast<Word>(next) - value;
    *this = {static_cast<Word>(next), next_step, next_step - step};
  }
};

// Noise is smallest as it is, a wandering signal differenced once, and a smooth one twice.
std::size_t cheapest_order(const std::vector<std::int64_t>& column) {
  // Setting the lowest bit spares bit_width a branch on zero, which noise makes unpredictable.
  const auto cost = [](Word value) { return std::bit_width(zigzag(value) << 1U | 1U); };
  std::array<Word, kMaxOrder + 1> bits{};
  Differences now;
  for (const std::int64_t value : column) {
    now.advance(value);
    bits = {bits[0] + cost(now.value), bits[1] + cost(now.step), bits[2] + cost(now.bend)};
  }
  return std::ranges::min_element(bits) - bits.begin();
}

char* put_column(char* out, const std::vector<std::int64_t>& column) {
  const std::size_t order = cheapest_order(column);
  out = put_varint(out, order);
  Differences now;
  for (const std::int64_t value : column) {
    now.advance(value);
    const Word difference = order == 1 ? now.step : now.bend;
    out = put_varint(out, zigzag(order == 0 ? now.value : difference));
  }
  return out;
}

bool take_column(std::string_view& in, std::vector<std::int64_t>& column) {
  Word order = 0;
  if (!take_varint(in, order) || order > kMaxOrder) return false;
  Word step = 0;
  Word last = 0;
  for (std::int64_t& value : column) {
    Word code = 0;
    if (!take_varint(in, code)) return false;
    step = unzigzag(code) + (order == 2 ? step : 0);
    last = step + (order == 0 ? 0 : last);
    value = static_cast<std::int64_t>(last);
  }
  return true;
}

std::string compress_frame(const std::string& plain) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

// Empty if the frame is damaged or too large.
std::string expand_frame(std::string_view frame, std::size_t max_bytes) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > max_bytes) return {};  // Its error codes are huge too.
  std::string plain(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), plain.data(), size, frame.data(), frame.size()) != size) {
    return {};
  }
  return plain;
}

}  // namespace

std::string encode_chunk(const Chunk& chunk) {
  std::string room((chunk.front().size() + 1) * kMaxVarintBytes, '\0');
  std::string plain(room.data(), put_varint(room.data(), chunk.front().size()));
  for (const auto& column : chunk) plain.append(room.data(), put_column(room.data(), column));
  return compress_frame(plain);
}

std::optional<Chunk> decode_chunk(std::string_view bytes, std::size_t columns) {
  return decode_columns(bytes, ColumnMask(columns, true));
}

std::optional<Chunk> decode_columns(std::string_view bytes, const ColumnMask& wanted) {
  const std::size_t columns = wanted.size();
  const std::string plain = expand_frame(bytes, (columns * kChunkRows + 1) * (kMaxVarintBytes + 1));
  std::string_view rest = plain;
  Word rows = 0;
  if (!take_varint(rest, rows) || rows > kChunkRows) return std::nullopt;
  Chunk chunk(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    if (wanted[i]) chunk[i].resize(rows);
    if (!(wanted[i] ? take_column(rest, chunk[i]) : skip_varints(rest, 1 + rows)))
      return std::nullopt;
  }
  if (!rest.empty()) return std::nullopt;
  return chunk;
}

}  // namespace motord::logs
