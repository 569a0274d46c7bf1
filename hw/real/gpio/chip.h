#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct gpiod_chip;
struct gpiod_line_request;

namespace motord::hw {

bool is_pi_gpio_chip(std::string_view label);

struct PinLevel {
  int pin = 0;
  bool high = false;
};

// Lines that this process has claimed, until this is destroyed.
class GpioLines {
 public:
  static constexpr std::size_t kMaxLines = 8;

  GpioLines(gpiod_line_request* request, std::vector<int> pins);

  [[nodiscard]] int fd() const;
  [[nodiscard]] bool level(int pin) const;
  // The same without throwing; returns 0 or an errno.
  [[nodiscard]] int read(int pin, bool& high) const noexcept;
  void make_low_outputs();
  // Sets up to kMaxLines outputs in one system call. Async-signal-safe; returns 0 or an errno.
  [[nodiscard]] int set(std::span<const PinLevel> levels) noexcept;

 private:
  std::unique_ptr<gpiod_line_request, void (*)(gpiod_line_request*)> request_;
  std::vector<int> pins_;
};

// All but GpioLines::read and set throw std::runtime_error with the cause and its remedy.
class GpioChip {
 public:
  // Finds the chip by its label, as its number changes between kernels. Empty finds a Pi's own.
  GpioChip(const std::filesystem::path& devices, const std::string& label);

  [[nodiscard]] const std::string& label() const { return label_; }

  // Inputs that report both edges, with one series of sequence numbers and monotonic times.
  [[nodiscard]] GpioLines request_edges(const std::vector<int>& pins,
                                        std::size_t buffer_events) const;
  [[nodiscard]] GpioLines request_pulled_up_input(int pin) const;
  // Drives `low_pins` low, and claims `untouched_pins` without changing them.
  [[nodiscard]] GpioLines request_outputs(const std::vector<int>& low_pins,
                                          const std::vector<int>& untouched_pins) const;

 private:
  std::unique_ptr<gpiod_chip, void (*)(gpiod_chip*)> chip_;
  std::string label_;
};

}  // namespace motord::hw
