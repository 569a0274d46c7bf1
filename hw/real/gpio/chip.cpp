#include "hw/real/gpio/chip.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gpiod.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "hw/real/failure.h"

namespace motord::hw {
namespace {

template <typename T>
using GpiodPointer = std::unique_ptr<T, void (*)(T*)>;

void check_gpiod(bool succeeded, std::string_view action) {
  if (succeeded) return;
  const std::string cause = errno_text(errno);
  throw std::runtime_error(fmt::format("cannot {}: {}", action, cause));
}

template <typename T>
GpiodPointer<T> own_gpiod(T* object, void (*release)(T*)) {
  check_gpiod(object != nullptr, "use the GPIO chip");
  return {object, release};
}

auto chip_info(gpiod_chip* chip) {
  return own_gpiod(gpiod_chip_get_info(chip), gpiod_chip_info_free);
}

auto new_line_config() { return own_gpiod(gpiod_line_config_new(), gpiod_line_config_free); }

// Outputs start low. Debounce stays off: it drops edges and leaves no gap in their numbers.
void add_lines(gpiod_line_config* config, const std::vector<int>& pins,
               gpiod_line_direction direction, gpiod_line_edge edges = GPIOD_LINE_EDGE_NONE,
               gpiod_line_bias bias = GPIOD_LINE_BIAS_AS_IS) {
  if (pins.empty()) return;
  const auto settings = own_gpiod(gpiod_line_settings_new(), gpiod_line_settings_free);
  const std::vector<unsigned> offsets(pins.begin(), pins.end());
  check_gpiod(gpiod_line_settings_set_direction(settings.get(), direction) == 0 &&
                  gpiod_line_settings_set_edge_detection(settings.get(), edges) == 0 &&
                  gpiod_line_settings_set_bias(settings.get(), bias) == 0 &&
                  gpiod_line_config_add_line_settings(config, offsets.data(), offsets.size(),
                                                      settings.get()) == 0,
              "configure the GPIO lines");
}

std::string explain_refusal(gpiod_chip* chip, const std::vector<int>& pins, int error) {
  const auto info = chip_info(chip);
  const std::size_t line_count = gpiod_chip_info_get_num_lines(info.get());
  for (const int pin : pins) {
    if (std::cmp_greater_equal(pin, line_count)) {
      return fmt::format("there is no GPIO {} on {}: use a number from 0 to {}", pin,
                         gpiod_chip_info_get_label(info.get()), line_count - 1);
    }
    const auto line = own_gpiod(gpiod_chip_get_line_info(chip, pin), gpiod_line_info_free);
    if (gpiod_line_info_is_used(line.get())) {
      const char* consumer = gpiod_line_info_get_consumer(line.get());
      return fmt::format(
          "GPIO {} is held by {}: stop that program, remove the overlay that uses the pin, or use "
          "another pin",
          pin, consumer ? consumer : "the kernel");
    }
  }
  return fmt::format("cannot claim GPIO {}: {}. Use other pins; dmesg may say why",
                     fmt::join(pins, ", "), errno_text(error));
}

GpioLines claim_lines(gpiod_chip* chip, gpiod_line_config* lines, std::vector<int> pins,
                      std::size_t buffer_events) {
  const auto config = own_gpiod(gpiod_request_config_new(), gpiod_request_config_free);
  gpiod_request_config_set_consumer(config.get(), fmt::format("motord[{}]", getpid()).c_str());
  gpiod_request_config_set_event_buffer_size(config.get(), buffer_events);
  gpiod_line_request* request = gpiod_chip_request_lines(chip, config.get(), lines);
  if (!request) throw std::runtime_error(explain_refusal(chip, pins, errno));
  return {request, std::move(pins)};
}

}  // namespace

bool is_pi_gpio_chip(std::string_view label) {
  return label == "pinctrl-bcm2835" || label == "pinctrl-bcm2711" || label == "pinctrl-rp1";
}

GpioLines::GpioLines(gpiod_line_request* request, std::vector<int> pins)
    : request_(request, gpiod_line_request_release), pins_(std::move(pins)) {}

int GpioLines::fd() const { return gpiod_line_request_get_fd(request_.get()); }

bool GpioLines::level(int pin) const {
  bool high = false;
  check_gpiod(read(pin, high) == 0, "read a GPIO input");
  return high;
}

int GpioLines::read(int pin, bool& high) const noexcept {
  const gpiod_line_value value = gpiod_line_request_get_value(request_.get(), pin);
  high = value == GPIOD_LINE_VALUE_ACTIVE;
  return value == GPIOD_LINE_VALUE_ERROR ? errno : 0;
}

void GpioLines::make_low_outputs() {
  const auto lines = new_line_config();
  add_lines(lines.get(), pins_, GPIOD_LINE_DIRECTION_OUTPUT);
  check_gpiod(gpiod_line_request_reconfigure_lines(request_.get(), lines.get()) == 0,
              "make the bridge's pins outputs");
}

int GpioLines::set(std::span<const PinLevel> levels) noexcept {
  if (levels.size() > kMaxLines) return E2BIG;
  std::array<unsigned, kMaxLines> offsets{};
  std::array<gpiod_line_value, kMaxLines> values{};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    offsets[i] = levels[i].pin;
    values[i] = levels[i].high ? GPIOD_LINE_VALUE_ACTIVE : GPIOD_LINE_VALUE_INACTIVE;
  }
  // libgpiod fills in a structure on the stack and calls ioctl; it neither allocates nor locks.
  const int result = gpiod_line_request_set_values_subset(request_.get(), levels.size(),
                                                          offsets.data(), values.data());
  return result == 0 ? 0 : errno;
}

GpioChip::GpioChip(const std::filesystem::path& devices, const std::string& label)
    : chip_(nullptr, gpiod_chip_close) {
  std::vector<std::string> others;
  std::string denied;
  for (const auto& entry : std::filesystem::directory_iterator(devices)) {
    if (!entry.path().filename().string().starts_with("gpiochip")) continue;
    chip_.reset(gpiod_chip_open(entry.path().c_str()));
    if (!chip_) {
      const std::string cause = errno_text(errno);
      denied = fmt::format("{}: {}", entry.path().string(), cause);
      continue;
    }
    label_ = gpiod_chip_info_get_label(chip_info(chip_.get()).get());
    if (label.empty() ? is_pi_gpio_chip(label_) : label_ == label) return;
    others.push_back(label_);
  }
  const std::string missing = label.empty() ? "found no Raspberry Pi GPIO chip"
                                            : fmt::format("found no GPIO chip labelled {}", label);
  if (!denied.empty()) {
    throw std::runtime_error(fmt::format(
        "{}, and cannot open {}. Run `sudo adduser $USER gpio` and log in again", missing, denied));
  }
  if (others.empty()) {
    throw std::runtime_error(missing + ": this machine has no GPIO. Use --sim to simulate a motor");
  }
  throw std::runtime_error(
      fmt::format("{}: set gpio.chip to one of {}", missing, fmt::join(others, ", ")));
}

GpioLines GpioChip::request_edges(const std::vector<int>& pins, std::size_t buffer_events) const {
  const auto lines = new_line_config();
  add_lines(lines.get(), pins, GPIOD_LINE_DIRECTION_INPUT, GPIOD_LINE_EDGE_BOTH);
  return claim_lines(chip_.get(), lines.get(), pins, buffer_events);
}

GpioLines GpioChip::request_pulled_up_input(int pin) const {
  const auto lines = new_line_config();
  add_lines(lines.get(), {pin}, GPIOD_LINE_DIRECTION_INPUT, GPIOD_LINE_EDGE_NONE,
            GPIOD_LINE_BIAS_PULL_UP);
  return claim_lines(chip_.get(), lines.get(), {pin}, 0);
}

GpioLines GpioChip::request_outputs(const std::vector<int>& low_pins,
                                    const std::vector<int>& untouched_pins) const {
  const auto lines = new_line_config();
  add_lines(lines.get(), low_pins, GPIOD_LINE_DIRECTION_OUTPUT);
  add_lines(lines.get(), untouched_pins, GPIOD_LINE_DIRECTION_AS_IS);
  std::vector<int> pins = low_pins;
  pins.insert(pins.end(), untouched_pins.begin(), untouched_pins.end());
  return claim_lines(chip_.get(), lines.get(), std::move(pins), 0);
}

}  // namespace motord::hw
