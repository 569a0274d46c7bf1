#include <array>
#include <nlohmann/json.hpp>

#include "control/controllers/controller_table.h"
#include "daemon/methods/context.h"
#include "daemon/settings/setting_table.h"
#include "daemon/settings/setting_values.h"

namespace motord {
namespace {

Json declaration_json(const Setting& setting) {
  constexpr std::array kChanges{"restart", "live", "lower-only"};
  Json declaration = api::json_schema(setting.field);
  declaration["change"] = kChanges[static_cast<std::size_t>(setting.change)];
  declaration["default"] = setting.get(resolve_settings(Json::object()));
  if (!setting.derivation.empty()) declaration["default_follows"] = setting.derivation;
  if (setting.hardware_needs) declaration["hardware_needs"] = true;
  return declaration;
}

void get_config(const MethodContext& context, const api::Call& call) {
  Json values = all_values(context.settings.current());
  values["control.controller"] =
      control::controller_kinds()[context.channel.latest().controller].name;
  if (call.params().contains("keys")) {
    Json chosen = Json::object();
    for (const Json& key : call.params().at("keys")) {
      api::check_value({.name = "each of keys", .type = api::Type::kString}, key);
      const std::string& name = find_setting(key.get<std::string>()).field.name;
      chosen[name] = values.at(name);
    }
    values = std::move(chosen);
  }
  Json result{{"values", values}};
  if (call.params().value("describe", false)) {
    for (const auto& item : values.items())
      result["declarations"][item.key()] = declaration_json(find_setting(item.key()));
  }
  call.reply(std::move(result));
}

void set_config(const MethodContext& context, const api::Call& call) {
  const Json changes = checked_values(call.params().at("values"));
  context.change_settings(changes);
  context.historian.note_command(call, "config.set");
  context.when_settled(call, [call, changes] { call.reply({{"values", changes}}); });
}

void save_config(const MethodContext& context, const api::Call& call) {
  context.historian.note_command(call, "config.save");
  context.settings.mark_saved();
  context.answer_from_worker(
      call, [&folder = context.state_folder, document = context.settings.saved_document()] {
        folder.store(kSavedSettingsFile, document);
        Json keys = Json::array();
        for (const auto& item : document.at("settings").items()) keys.push_back(item.key());
        return Json{{"saved", keys}};
      });
}

void set_controller(const MethodContext& context, const api::Call& call) {
  const Json name = call.params().at("name");
  context.change_settings({{"control.controller", name}});
  context.historian.note_command(call, "controller.set");
  context.when_settled(call, [call, name] { call.reply({{"controller", name}}); });
}

}  // namespace

void add_config_methods(api::Dispatcher& dispatcher, const MethodContext& context) {
  using api::Type;
  dispatcher.add({"controller.set",
                  "Switches controller, without a jolt if the motor runs",
                  {{.name = "name",
                    .type = Type::kString,
                    .help = "The controller",
                    .required = true,
                    .choices = control::controller_names()}},
                  context.bind(set_controller)});
  dispatcher.add({"config.get",
                  "Gives the settings in force",
                  {{"keys", Type::kArray, "Only these; by default all", false, 1, 1000},
                   {"describe", Type::kBoolean, "Add each one's type, range and help"}},
                  context.bind_for_anyone(get_config)});
  dispatcher.add({"config.set",
                  "Changes live settings: all of them, or none",
                  {{"values", Type::kObject, "New values by key", true}},
                  context.bind(set_config)});
  dispatcher.add(
      {"config.save", "Keeps the changed settings across restarts", {}, context.bind(save_config)});
}

}  // namespace motord
