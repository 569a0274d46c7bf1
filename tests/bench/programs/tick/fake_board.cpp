#include "tests/bench/programs/tick/fake_board.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string_view>

namespace motord {
namespace {

constexpr std::string_view kChipName = "fake";
constexpr int kAPin = 23;
constexpr int kBPin = 24;

int edges_fd = -1;

}  // namespace

FakeBoard::FakeBoard(const std::filesystem::path& root) {
  if (pipe(edge_pipe_.data()) != 0) throw std::runtime_error("cannot make a pipe");
  edges_fd = edge_pipe_[0];
  events_.reserve(1024);  // Its growth must not show as a tick's system call.
  std::filesystem::create_directories(root / "dev");
  std::filesystem::create_symlink("/dev/null", root / "dev/gpiochip0");

  const std::filesystem::path pwm = root / "sys/class/pwm/pwmchip0";
  std::filesystem::create_directories(pwm / "pwm0");
  std::filesystem::create_directory(pwm / kChipName);
  std::filesystem::create_directory_symlink(kChipName, pwm / "device");
  for (const char* file :
       {"export", "pwm0/duty_cycle", "pwm0/period", "pwm0/polarity", "pwm0/enable"}) {
    std::ofstream(pwm / file) << 0;
  }
}

hw::HardwareConfig FakeBoard::wiring(bool safety_pins) {
  return {.gpio_chip = std::string(kChipName),
          .encoder_a_pin = kAPin,
          .encoder_b_pin = kBPin,
          .direction_pin = 5,
          .enable_pin = 6,
          .pwm_device = std::string(kChipName),
          .pwm_channel = 0,
          .estop_pin = safety_pins ? std::optional(26) : std::nullopt,
          .heartbeat_pin = safety_pins ? std::optional(16) : std::nullopt};
}

void FakeBoard::send(std::span<const hw::Edge> edges) {
  events_.clear();
  for (const hw::Edge& edge : edges) {
    events_.push_back(
        {.timestamp_ns = static_cast<std::uint64_t>(edge.time_ns),
         .id = edge.level ? GPIO_V2_LINE_EVENT_RISING_EDGE : GPIO_V2_LINE_EVENT_FALLING_EDGE,
         .offset = static_cast<unsigned>(edge.line == hw::Line::kA ? kAPin : kBPin),
         .seqno = edge.sequence});
  }
  const iovec block{events_.data(), std::span(events_).size_bytes()};
  if (writev(edge_pipe_[1], &block, 1) < 0) throw std::runtime_error("cannot send edges");
}

}  // namespace motord

// libgpiod's calls land in these two instead of the C library's.

// It opens only a device whose subsystem is GPIO.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" char* realpath(const char* path, char* into) noexcept {
  char* found = std::string_view(path).starts_with("/sys/dev/char/") ? strdup("/sys/bus/gpio")
                                                                     : canonicalize_file_name(path);
  if (found == nullptr || into == nullptr) return found;
  std::memcpy(into, found, std::strlen(found) + 1);
  std::free(found);
  return into;
}

// The kernel is still asked, so that a trace counts the call. Every input reads low.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  const auto result = static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
  if (request == GPIO_GET_CHIPINFO_IOCTL) {
    motord::kChipName.copy(static_cast<gpiochip_info*>(argument)->label, GPIO_MAX_NAME_SIZE);
  } else if (request == GPIO_V2_GET_LINE_IOCTL) {
    static_cast<gpio_v2_line_request*>(argument)->fd = dup(motord::edges_fd);
  }
  return _IOC_TYPE(request) == _IOC_TYPE(GPIO_GET_CHIPINFO_IOCTL) ? 0 : result;
}
