#pragma once

#include <filesystem>
#include <memory>

#include "hw/motor.h"
#include "hw/real/hardware_config.h"

namespace motord::hw {

// Claims the pins and PWM channels and leaves the motor coasting, as destroying the result does.
// Throws std::runtime_error with the cause and its remedy. A forked process shares the claims, so
// they last until it too has ended. `root` holds the kernel's dev and sys folders.
std::unique_ptr<Motor> open_real_motor(const HardwareConfig& config,
                                       const std::filesystem::path& root = "/");

}  // namespace motord::hw
