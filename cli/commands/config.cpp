#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands/commands.h"
#include "cli/output/terminal.h"
#include "daemon/settings/setting_table.h"
#include "daemon/settings/setting_values.h"

namespace motord::cli {
namespace {

ExitStatus show_values(const Invocation& invocation, const Json& result) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [key, value] : result.at("values").items()) {
    rows.push_back({key, "= " + (value.is_null() ? "(not set)" : value.dump())});
  }
  invocation.report(result, table(rows));
  return ExitStatus::kDone;
}

// A name is a key, or a whole section such as pid.
ExitStatus get_values(Invocation& invocation, const std::vector<std::string>& names) {
  Json params = Json::object();
  for (const std::string& name : names) {
    const std::size_t before = params["keys"].size();
    for (const Setting& setting : setting_table()) {
      if (setting.field.name.starts_with(name + ".")) params["keys"].push_back(setting.field.name);
    }
    if (params["keys"].size() == before) params["keys"].push_back(name);
  }
  return show_values(invocation, invocation.daemon().call("config.get", params));
}

ExitStatus set_values(Invocation& invocation, std::vector<std::string> words) {
  if (words.size() == 2 && words[0].find('=') == std::string::npos)
    words = {words[0] + "=" + words[1]};
  if (words.empty()) throw api::BadInput("give at least one KEY=VALUE");
  const Json values = parse_assignments(words);
  return show_values(invocation, invocation.daemon().call("config.set", {{"values", values}}));
}

ExitStatus save_values(Invocation& invocation) {
  const Json result = invocation.daemon().call("config.save");
  const auto keys = result.at("saved").get<std::vector<std::string>>();
  invocation.report(result, keys.empty() ? "nothing has been changed"
                                         : fmt::format("saved {}", fmt::join(keys, ", ")));
  return ExitStatus::kDone;
}

}  // namespace

void add_config_command(Command& root) {
  const auto words = std::make_shared<std::vector<std::string>>();
  const auto get = [words](Invocation& invocation) { return get_values(invocation, *words); };
  Command config = root.add("config", "Show, change or save settings");
  config.example("motorctl config set pid.kp=4 pid.ki_per_s=80").runs(get);
  config.add("get", "Show settings; this is the default")
      .take("KEY", words.get(), "Keys or sections; by default all")
      .runs(get);
  config.add("set", "Change live settings: all of them, or none")
      .take("SETTING", words.get(), "KEY=VALUE")
      .runs([words](Invocation& invocation) { return set_values(invocation, *words); });
  config.add("save", "Keep the changes across restarts").runs(save_values);
}

}  // namespace motord::cli
