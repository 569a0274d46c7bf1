#include <fmt/format.h>

#include <memory>
#include <stdexcept>

#include "api/error.h"
#include "cli/commands/commands.h"
#include "cli/lab/identify/identify.h"
#include "cli/lab/model_file.h"
#include "cli/output/terminal.h"

namespace motord::cli {

void add_identify_command(Command& root) {
  const auto options = std::make_shared<IdentifyOptions>();
  Command command =
      root.add("identify", "Fit a model to a recording, and score its free run on held-out data");
  options->source.declare(command);
  command.take("--model KIND", &options->model, "physical (the default), rtnn, mlp or rbf")
      .take("--holdout SHARE", &options->holdout,
            "The last part, kept out of all fitting; by default 0.4")
      .take("--predictions FILE", &options->predictions_file,
            "Write t_s,measured,predicted for every sample")
      .take("--save FILE", &options->save_file, "Write the model, for simulate, analyze and train")
      .take("--report FILE", &options->report_file, "Write a web page with plots")
      .take("--full-input U", &options->full_input,
            "For the saved model: the input at full duty; by default the largest, or 1")
      .take("--rpm-per-unit K", &options->rpm_per_unit,
            "For the saved model: one unit of speed in rpm; by default 1")
      .take("--method M", &options->method, "For rtnn: lm (Levenberg-Marquardt, the default) or bp")
      .take("--layers A,B", &options->layers, "For mlp: the hidden layers' sizes; by default 8")
      .take("--activation F", &options->activation,
            fmt::format("For mlp: {}; by default tanh", fmt::join(activation_names(), ", ")))
      .take("--centres N", &options->centres, "For rbf; by default 40")
      .take("--epochs N", &options->epochs, "By default 60")
      .take("--seed N", &options->seed, "Of the first weights")
      .take("--curve", &options->curve,
            "Learn --output as a static function of --input, with mlp or rbf")
      .take("--output COLUMN", &options->source.speed, "For --curve")
      .take("--datasheet FIGURES", &options->datasheet,
            "In place of a recording: supply_v=,no_load_rpm=,no_load_current_a=,stall_current_a=")
      .example("motorctl identify steps.csv --time t --input volts --speed rpm --save motor.json")
      .runs([options](Invocation& invocation) {
        check_outputs(options->source.file,
                      {options->predictions_file, options->save_file, options->report_file});
        if (!options->datasheet.empty()) return identify_datasheet(invocation, *options);
        try {
          return options->curve ? identify_curve(invocation, *options)
                                : identify_motor(invocation, *options);
        } catch (const std::invalid_argument& error) {
          throw api::BadInput(error.what());
        }
      });
}

}  // namespace motord::cli
