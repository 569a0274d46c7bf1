#pragma once

#include <string>
#include <variant>

#include "api/json.h"
#include "control/identification/emulator.h"
#include "control/identification/physical_model.h"
#include "control/identification/rtnn_model.h"

namespace motord::cli {

// An identified model, and how its recording's units relate to a bench's.
struct SavedModel {
  static constexpr int kFormat = 1;

  std::variant<control::PhysicalModel, control::RtnnModel, control::Emulator> model;
  control::PhysicalModel physical;  // The same recording's; the model itself if that is physical.
  double full_input = 1;            // The input at full duty.
  double rpm_per_unit = 1;

  // In the recording's units.
  [[nodiscard]] control::Stepper start(double step_s, double speed) const;
  // These go from duty to rpm. The first starts at rest, and its steps throw api::BadInput if
  // the speed runs away.
  [[nodiscard]] control::Stepper start_as_motor(double step_s) const;
  [[nodiscard]] control::PhysicalModel physical_as_motor() const;
  [[nodiscard]] double no_load_rpm() const;
};

Json physical_json(const control::PhysicalModel& model);
Json matrix_json(const Eigen::MatrixXd& matrix);
void write_model(const std::string& path, const SavedModel& saved);
// Throws api::BadInput naming the file.
SavedModel read_model(const std::string& path);

// In the order of control::Activation.
const std::vector<std::string>& activation_names();
control::Activation activation_named(const Json& name);

}  // namespace motord::cli
