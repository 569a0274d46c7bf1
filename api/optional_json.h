#pragma once

#include <optional>

#include "api/json.h"

namespace motord {

// Result is a parameter only so that this header can do without the whole of Json.
template <typename Value, typename Result = Json>
Result json_or_null(const std::optional<Value>& value) {
  return value ? Result(*value) : Result();
}

}  // namespace motord
