#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/invocation.h"
#include "cli/lab/recording_source.h"

namespace motord::cli {

struct IdentifyOptions {
  RecordingSource source;
  std::string model = "physical";
  double holdout = 0.4;
  bool curve = false;
  std::optional<std::string> predictions_file;
  std::optional<std::string> save_file;
  std::optional<std::string> report_file;
  std::optional<double> full_input;
  double rpm_per_unit = 1;
  std::vector<std::string> datasheet;

  std::string method = "lm";
  std::string layers = "8";
  std::string activation = "tanh";
  double centres = 40;
  double epochs = 60;
  double seed = 1;
};

// One for each thing that `identify` can start from.
ExitStatus identify_motor(Invocation& invocation, const IdentifyOptions& options);
ExitStatus identify_curve(Invocation& invocation, const IdentifyOptions& options);
ExitStatus identify_datasheet(const Invocation& invocation, const IdentifyOptions& options);

}  // namespace motord::cli
