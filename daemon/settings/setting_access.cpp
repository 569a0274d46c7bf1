#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "api/error.h"
#include "api/optional_json.h"
#include "daemon/settings/setting_table.h"

namespace motord {

Json Setting::get(const Settings& settings) const {
  return std::visit(
      [this]<class Value>(const Value* value) -> Json {
        if constexpr (std::is_same_v<Value, std::uint8_t>) {
          return field.choices[*value];
        } else if constexpr (std::is_same_v<Value, std::optional<int>>) {
          return json_or_null(*value);
        } else {
          return *value;
        }
      },
      // The slot is only read.
      slot(const_cast<Settings&>(settings)));
}

Json Setting::accept(Json value) const {
  if (!field.choices.empty() && value.is_string())
    value = api::lowercased(value.get<std::string>());
  api::check_value(field, value);
  return value;
}

void Setting::set(Settings& settings, const Json& value) const {
  std::visit(
      [&]<class Value>(Value* place) {
        if constexpr (std::is_same_v<Value, std::uint8_t>) {
          const auto choice = std::ranges::find(field.choices, value.get<std::string>());
          *place = static_cast<std::uint8_t>(choice - field.choices.begin());
        } else if constexpr (std::is_same_v<Value, std::optional<int>>) {
          *place = value.get<int>();
        } else {
          *place = value.get<Value>();
        }
      },
      slot(settings));
}

const Setting& find_setting(std::string_view key) {
  std::vector<std::string> known;
  for (const Setting& setting : setting_table()) {
    if (setting.field.name == key) return setting;
  }
  for (const Setting& setting : setting_table()) known.push_back(setting.field.name);
  throw api::BadInput(fmt::format("unknown setting {:.80}; the nearest known key is {}", key,
                                  api::nearest_name(key, known)));
}

}  // namespace motord
