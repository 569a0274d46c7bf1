#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "api/schema.h"
#include "cli/lab/identify/identify.h"
#include "cli/lab/model_file.h"
#include "cli/report/report_page.h"

namespace motord::cli {
namespace {

control::Datasheet parse_datasheet(const std::vector<std::string>& assignments) {
  Json figures = Json::object();
  for (const std::string& group : assignments) {
    for (const std::string& word : comma_separated(group)) {
      const std::string text = word.substr(std::min(word.find('=') + 1, word.size()));
      figures[word.substr(0, word.find('='))] = Json::accept(text) ? Json::parse(text) : Json(text);
    }
  }
  const auto figure = [](const char* name, bool required, double min) {
    return api::Field{.name = name, .required = required, .min = min, .max = 1e6};
  };
  api::check_object(
      std::vector{figure("supply_v", true, 1e-3), figure("no_load_rpm", true, 1e-3),
                  figure("no_load_current_a", true, 0), figure("stall_current_a", true, 1e-6),
                  figure("gear_ratio", false, 1e-3), figure("inertia_kg_m2", false, 1e-12),
                  figure("inductance_h", false, 0)},
      figures);
  if (figures.at("no_load_current_a") >= figures.at("stall_current_a"))
    throw api::BadInput("no_load_current_a must be below stall_current_a");
  return {figures.at("supply_v"),
          figures.at("no_load_rpm"),
          figures.at("no_load_current_a"),
          figures.at("stall_current_a"),
          figures.value("gear_ratio", 1.0),
          figures.value("inertia_kg_m2", 0.0),
          figures.value("inductance_h", 0.0)};
}

}  // namespace

ExitStatus identify_datasheet(const Invocation& invocation, const IdentifyOptions& options) {
  control::Datasheet sheet = parse_datasheet(options.datasheet);
  const bool dynamic = sheet.inertia_kg_m2 > 0;
  if (!dynamic && options.save_file) throw api::BadInput("a model to save needs inertia_kg_m2");
  if (!dynamic) sheet.inertia_kg_m2 = 1;
  const control::MotorConstants constants = control::constants_from(sheet);
  const control::PhysicalModel& model = constants.volts_to_rpm;
  Json result{{"resistance_ohm", constants.resistance_ohm},
              {"torque_constant_nm_a", constants.torque_constant_nm_a},
              {"friction_nm", constants.friction_nm},
              {"gain_rpm_v", model.gain}};
  if (dynamic) result.update({{"time_constant_s", model.time_constant_s}, {"lag_s", model.lag_s}});
  ReportPage report{"From the datasheet"};
  ReportPage::Rows& rows = report.add_table();
  for (const auto& [name, value] : result.items())
    rows.push_back({name, fmt::format("{:.4g}", value.get<double>())});
  // Without the inertia, it stays a symbol.
  result["transfer_function"] =
      dynamic ? fmt::format("{:.4g} / (({:.4g} s + 1)({:.4g} s + 1))", model.gain,
                            model.time_constant_s, model.lag_s)
              : fmt::format("{:.4g} / ({:.4g} J s + 1)", model.gain, model.time_constant_s);
  rows.push_back({"rpm / V", result["transfer_function"]});
  if (options.save_file) write_model(*options.save_file, {model, model, sheet.supply_v});
  report.deliver(invocation, result, options.report_file);
  return ExitStatus::kDone;
}

}  // namespace motord::cli
