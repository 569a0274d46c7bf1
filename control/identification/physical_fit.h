#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "control/identification/physical_model.h"
#include "control/identification/recording.h"

namespace motord::control {

struct PhysicalParameter {
  std::string_view name;
  double PhysicalModel::* member;
};
inline constexpr auto kPhysicalParameters =
    std::to_array<PhysicalParameter>({{"gain", &PhysicalModel::gain},
                                      {"time_constant_s", &PhysicalModel::time_constant_s},
                                      {"delay_s", &PhysicalModel::delay_s},
                                      {"lag_s", &PhysicalModel::lag_s},
                                      {"offset", &PhysicalModel::offset},
                                      {"friction", &PhysicalModel::friction},
                                      {"dead_zone", &PhysicalModel::dead_zone},
                                      {"saturation", &PhysicalModel::saturation}});

struct PhysicalFit {
  PhysicalModel model;
  // One standard error for each of kPhysicalParameters; empty where the data cannot determine it.
  std::array<std::optional<double>, kPhysicalParameters.size()> uncertainty;
};

// Calls task(0) to task(count − 1), in any order and on any threads.
using RunTasks =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

// Output-error least squares that gives gross outliers little weight. It starts from gain, time
// constant and delay, and adds only the parameters that the data call for. Throws
// std::invalid_argument if the input or the speed shows nothing.
PhysicalFit fit_physical_model(const Grid& grid, const RunTasks& run_tasks);

}  // namespace motord::control
