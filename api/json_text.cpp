#include "api/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "api/error.h"
#include "api/limits.h"

namespace motord::api {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// Throws for the last of the first `bytes_read` bytes. Columns count characters, as editors do.
[[noreturn]] void refuse_text(std::string_view text, std::size_t bytes_read,
                              std::string_view cause) {
  const auto before = text.substr(0, std::max<std::size_t>(bytes_read, 1) - 1);
  const auto last_line = before.substr(before.rfind('\n') + 1);
  const auto column = std::ssize(last_line) - std::ranges::count_if(last_line, continues_character);
  throw BadInput(fmt::format("line {}, column {}: {}", std::ranges::count(before, '\n') + 1,
                             column + 1, cause));
}

// Records how far the parser has read, which it does not tell its handler.
struct TrackedIterator {
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  reference operator*() const { return *at; }
  TrackedIterator& operator++() {
    ++at;
    ++*bytes_read;
    return *this;
  }
  bool operator==(const TrackedIterator&) const = default;

  const char* at;
  std::size_t* bytes_read;
};

// Builds a value from the parser's events, refusing duplicate keys and deep nesting as they come.
class StrictBuilder {
 public:
  StrictBuilder(std::string_view text, Json& root) : text_(text), slot_(&root) {}

  void build() {
    Json::sax_parse(TrackedIterator{text_.data(), &bytes_read_},
                    TrackedIterator{text_.data() + text_.size(), &bytes_read_}, this);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  bool binary(Json::binary_t& value) { return add(std::move(value)); }
  bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const auto [member, is_new] =
        open_.back()->get_ref<Json::object_t&>().try_emplace(std::move(name));
    if (!is_new) {
      refuse_text(text_, bytes_read_, "duplicate key " + quote(member->first));
    }
    slot_ = &member->second;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) {
    constexpr int kNumberOverflow = 406;
    if (error.id == kNumberOverflow) {
      refuse_text(text_, position, fmt::format("the number {} is too large", quote(token)));
    }
    // The library's message ends with the whole token, which may be huge or not UTF-8.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    cause.remove_prefix(cause.find(" - ") + 3);
    if (cause == "invalid literal") {
      cause = "expected JSON, which has no NaN, Infinity, comments, single quotes or bare words";
    }
    constexpr std::size_t kContextBytes = 16;
    const auto near = text_.substr(position - std::min(position, kContextBytes), 2 * kContextBytes);
    refuse_text(text_, position, fmt::format("{}, near {}", cause, quote(near)));
  }

 private:
  Json& next_slot() {
    return !open_.empty() && open_.back()->is_array() ? open_.back()->emplace_back() : *slot_;
  }

  bool add(Json value) {
    next_slot() = std::move(value);
    return true;
  }

  bool open(Json::value_t type) {
    if (open_.size() == kMaxNesting) {
      refuse_text(text_, bytes_read_, fmt::format("nested deeper than {} levels", kMaxNesting));
    }
    open_.push_back(&(next_slot() = Json(type)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::size_t bytes_read_ = 0;
  Json* slot_;  // Where the next value goes, unless an array is open.
  std::vector<Json*> open_;
};

}  // namespace

Json parse_json(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
  }
  // The library's versions word this one differently.
  if (text.empty()) {
    refuse_text(text, 0, "unexpected end of input; the text is empty");
  }
  // The parser would take a zero byte for the end and ignore the rest.
  if (const auto zero = text.find('\0'); zero != std::string_view::npos) {
    refuse_text(text, zero + 1, "a zero byte; the text must be UTF-8, not UTF-16 or binary");
  }
  Json root;
  StrictBuilder(text, root).build();
  return root;
}

std::string to_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMaxQuotedBytes = 60;
  for (auto size = std::min(text.size(), kMaxQuotedBytes);; --size) {
    const bool is_cut = size < text.size();
    if (is_cut && size > 0 && continues_character(text[size])) {
      continue;
    }
    auto quoted = to_text(text.substr(0, size)) + (is_cut ? "..." : "");
    if (quoted.size() <= kMaxQuotedBytes) {
      return quoted;
    }
  }
}

}  // namespace motord::api
