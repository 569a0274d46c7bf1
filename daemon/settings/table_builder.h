#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "daemon/settings/setting_table.h"

namespace motord {

using SlotOf = SettingSlot (*)(Settings&);

template <class Value>
SettingSlot slot_of(Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    static_assert(sizeof(Value) == 1);
    return reinterpret_cast<std::uint8_t*>(&value);
  } else {
    return &value;
  }
}

// Adds settings to the table. Each call after an add qualifies the setting just added.
class TableBuilder {
 public:
  TableBuilder& number(const char* key, SlotOf slot, double min, double max, Change change,
                       const char* help) {
    Settings probe;
    const bool whole = !std::holds_alternative<double*>(slot(probe));
    return add({key, whole ? api::Type::kInteger : api::Type::kNumber, help, false, min, max}, slot,
               change);
  }
  TableBuilder& pin(const char* key, SlotOf slot, const char* help) {
    return number(key, slot, 0, 511, Change::kRestart, help);
  }
  TableBuilder& flag(const char* key, SlotOf slot, Change change, const char* help) {
    return add({key, api::Type::kBoolean, help}, slot, change);
  }
  TableBuilder& text(const char* key, SlotOf slot, const char* help) {
    return add({key, api::Type::kString, help, false, 0, 255}, slot, Change::kRestart);
  }
  TableBuilder& choice(const char* key, SlotOf slot, std::vector<std::string> choices,
                       Change change, const char* help) {
    return add(
        {.name = key, .type = api::Type::kString, .help = help, .choices = std::move(choices)},
        slot, change);
  }
  TableBuilder& follows(std::string_view words, double (*derive)(const Settings&)) {
    table_.back().derivation = words;
    table_.back().derive = derive;
    return *this;
  }
  void hardware_needs() { table_.back().hardware_needs = true; }

  std::vector<Setting> finish() { return std::move(table_); }

 private:
  TableBuilder& add(api::Field field, SlotOf slot, Change change) {
    table_.push_back({.field = std::move(field), .change = change, .slot = slot});
    return *this;
  }
  std::vector<Setting> table_;
};

}  // namespace motord
