#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace motord::logs {

inline constexpr std::size_t kChunkRows = 1024;

// Columns of equal length, at most kChunkRows. In a chunk of samples the first holds the ticks.
using Chunk = std::vector<std::vector<std::int64_t>>;

// Lossless. docs/logs.md gives the format.
std::string encode_chunk(const Chunk& chunk);

// Empty if the bytes are damaged or hold another number of columns.
std::optional<Chunk> decode_chunk(std::string_view bytes, std::size_t columns);

// A flag for each column of a chunk.
using ColumnMask = std::vector<bool>;

// As decode_chunk, but quicker, since it leaves the unwanted columns empty.
std::optional<Chunk> decode_columns(std::string_view bytes, const ColumnMask& wanted);

}  // namespace motord::logs
