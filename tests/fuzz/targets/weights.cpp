// tuning.json and the models that `identify --save` writes, and a few ticks with each.

#include <nlohmann/json.hpp>

#include "api/error.h"
#include "api/json_text.h"
#include "cli/lab/model_file.h"
#include "control/controllers/controller_table.h"
#include "daemon/files/files.h"
#include "daemon/settings/setting_values.h"
#include "daemon/tuning/tuning_document.h"
#include "tests/fuzz/tick_checks.h"

namespace motord::fuzz {
namespace {

const Settings& default_settings() {
  static const Settings settings = resolve_settings(Json::object());
  return settings;
}

Texts weights_seeds() {
  const std::string neuro = R"({"format": 1, "neuro": {"time_scale_s": 0.1, "input_scale": 2,
      "output_scale": 3, "weights": [0.5, -0.5, 0.1, 0.2, 0.3, 0]}})";
  control::Tuning tuning = VirtualBench(default_settings()).tuning();
  tuning.model = tick_config(default_settings()).model;
  Texts seeds{neuro, tuning_document(tuning, default_settings()).dump()};
  tuning.weights.reset();
  seeds.push_back(tuning_document(tuning, default_settings()).dump());

  const std::string physical = R"({"format": 1, "full_input": 12, "rpm_per_unit": 1, "physical":
      {"gain": 6, "time_constant_s": 0.1, "lag_s": 0.01, "delay_s": 0.002, "offset": 0,
       "friction": 1, "dead_zone": 0.5, "saturation": 11})";
  const std::string scales = R"({"delay_s": 0.002, "input_scale": 12, "speed_scale": 70, )";
  const std::string emulator = physical + R"(, "emulator": )" + scales + R"("stride_s": 0.005, )";
  const auto row = [](int size) { return Json::array({std::vector(size, 0.1)}).dump(); };
  constexpr int kInputs = control::Emulator::kInputs;
  seeds.insert(
      seeds.end(),
      {physical + "}",
       physical + R"(, "rtnn": )" + scales + R"("period_s": 0.001, "j": [[0.9], [0.5], [0], [0]],
           "b": [[0.1, 0], [0.1, 0], [0, 1], [1, 0]], "c": [[1, 0.1, 0, 0]]}})",
       emulator + R"("width": 1, "weights": [[0.5]], "centres": )" + row(kInputs) + "}}",
       emulator + R"("layers": [{"activation": "tanh", "weights": )" + row(kInputs + 1) +
           R"(}, {"activation": "identity", "weights": [[1, 0]]}]}})"});
  return seeds;
}

bool test_tuning(const Json& document) {
  Settings settings = default_settings();
  ParsedTuning parsed;
  if (!accepts<api::BadInput>([&] { parsed = parse_tuning(document, settings); })) return false;
  const Json stored = tuning_document(parsed.tuning, settings);
  require(tuning_document(parse_tuning(stored, settings).tuning, settings) == stored,
          "a tuning comes back the same");
  for (const std::string& name : control::controller_names()) {
    settings.controller = name;
    VirtualBench bench(settings);
    bench.import_tuning(document);
    bench.apply(command::Hold{{.level = 40}});
    require_sound_ticks(bench, 15);
    // What is learned must open.
    parse_tuning(tuning_document(bench.tuning(), settings), settings);
  }
  return true;
}

bool test_model(std::string_view input) {
  cli::SavedModel model;
  if (!accepts<api::BadInput>([&] { model = cli::read_model(file_holding(input)); })) return false;
  cli::write_model("model.json", model);
  const Json written = read_json_file("model.json");
  cli::write_model("model.json", cli::read_model("model.json"));
  require(read_json_file("model.json") == written, "a model comes back the same");

  const control::Stepper step = model.start_as_motor(1e-3);
  return accepts<api::BadInput>([&] {
    for (int i = 0; i < 30; ++i)
      require(std::isfinite(step(i < 20 ? 1 : -1)), "a model's speed is finite");
  });
}

bool test_weights(std::string_view input) {
  Json document;
  return accepts<api::BadInput>([&] { document = api::parse_json(input); }) &&
         (test_tuning(document) || test_model(input));
}

}  // namespace

Target weights_target() { return {weights_seeds, test_weights}; }

}  // namespace motord::fuzz
