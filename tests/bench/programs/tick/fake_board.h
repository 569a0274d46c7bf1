#pragma once

#include <linux/gpio.h>

#include <array>
#include <filesystem>
#include <span>
#include <vector>

#include "hw/motor.h"
#include "hw/real/hardware_config.h"

namespace motord {

// A GPIO chip and a PWM made of a pipe and plain files, on which hw/real and libgpiod run unchanged
// and make the system calls that they would on a Pi. There can be only one.
class FakeBoard {
 public:
  // Fills the empty folder `root`.
  explicit FakeBoard(const std::filesystem::path& root);

  static hw::HardwareConfig wiring(bool safety_pins);
  // Makes one writev, which motord itself never calls, so a trace shows where each tick starts.
  void send(std::span<const hw::Edge> edges);

 private:
  std::array<int, 2> edge_pipe_{};
  std::vector<gpio_v2_line_event> events_;
};

}  // namespace motord
