#include "hw/real/pwm/channel.h"

#include <fmt/format.h>
#include <sys/file.h>

#include <array>
#include <charconv>
#include <cmath>
#include <exception>
#include <fstream>
#include <stdexcept>

#include "hw/real/failure.h"

namespace motord::hw {
namespace {

constexpr std::chrono::milliseconds kUdevPollTime{10};
constexpr int kUdevPolls = 200;

// A new file belongs to root until udev has run.
SysfsFile open_after_udev(Sysfs& sysfs, const std::filesystem::path& path) {
  int fd = sysfs.open_to_write(path);
  for (int poll = 0; fd == -EACCES && poll < kUdevPolls; ++poll) {
    sysfs.wait(kUdevPollTime);
    fd = sysfs.open_to_write(path);
  }
  if (fd >= 0) return SysfsFile(fd);
  throw std::runtime_error(fmt::format(
      "cannot open {}: {}{}", path.string(), errno_text(-fd),
      fd == -EACCES ? ". Run `sudo adduser $USER gpio` and log in again, and check that a udev "
                      "rule lets that group write to this file"
                    : ""));
}

std::filesystem::path export_channel(Sysfs& sysfs, const PwmChip& chip, int channel) {
  std::filesystem::path folder = chip.folder / fmt::format("pwm{}", channel);
  const SysfsFile file = open_after_udev(sysfs, chip.folder / "export");
  const int error = sysfs.write(file.fd(), std::to_string(channel));
  if (error == 0 || (error == EBUSY && std::filesystem::exists(folder))) return folder;

  const std::string name = fmt::format("PWM channel {} of {}", channel, chip.device);
  if (error == EBUSY) {
    throw std::runtime_error(name +
                             " belongs to a kernel driver: remove the overlay that uses it from "
                             "/boot/firmware/config.txt, or use another channel");
  }
  int channel_count = 0;
  std::ifstream(chip.folder / "npwm") >> channel_count;
  throw std::runtime_error(fmt::format("cannot export {}: {}. Its channels are 0 to {}", name,
                                       errno_text(error), channel_count - 1));
}

}  // namespace

PwmChannel::PwmChannel(Sysfs& sysfs, const PwmChip& chip, int channel)
    : sysfs_(sysfs),
      folder_(export_channel(sysfs, chip, channel)),
      duty_(open_after_udev(sysfs, folder_ / "duty_cycle")) {
  if (flock(duty_.fd(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category(), "flock");
  throw std::runtime_error(fmt::format(
      "PWM channel {} of {} is locked by another motord: stop it (`sudo fuser -v {}` names it), or "
      "use another channel",
      channel, chip.device, (folder_ / "duty_cycle").string()));
}

void PwmChannel::start(std::int64_t period_ns, bool active_low) {
  constexpr std::string_view kSeeKernelLog = "dmesg may say why";
  const std::string polarity = active_low ? "inversed" : "normal";
  try {
    // The kernel refuses a period below the duty, and any other write while the period is 0.
    if (read("duty_cycle") != "0") write("duty_cycle", "0", kSeeKernelLog);
    write("period", std::to_string(period_ns), "Try another pwm.frequency_hz");
    write("polarity", polarity, "Change pwm.active_low, and invert the signal in hardware");
  } catch (const std::runtime_error&) {
    // Under the opposite polarity duty 0 is full drive, and a whole period is none.
    if (read("polarity") != polarity && read("enable") == "1") {
      write("duty_cycle", read("period"), "The motor may be running: cut its power");
    }
    throw;
  }
  write("enable", "1", kSeeKernelLog);
}

[[gnu::flatten]] int PwmChannel::set_duty(std::int64_t duty_ns) noexcept {
  // No padding: the kernel reads a leading zero as octal.
  std::array<char, 20> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), duty_ns).ptr;
  return sysfs_.write(duty_.fd(), {text.data(), end});
}

std::string PwmChannel::read(const char* attribute) const {
  std::string word;
  std::ifstream(folder_ / attribute) >> word;
  return word;
}

void PwmChannel::write(const char* attribute, const std::string& text, std::string_view remedy) {
  const std::filesystem::path path = folder_ / attribute;
  const int error = sysfs_.write(open_after_udev(sysfs_, path).fd(), text);
  if (error == 0) return;
  throw std::runtime_error(
      fmt::format("cannot write {} to {}: {}. {}", text, path.string(), errno_text(error), remedy));
}

std::int64_t pwm_period_ns(const HardwareConfig& config) {
  return std::llround(1e9 / config.pwm_frequency_hz);
}

std::vector<PwmChannel> open_pwm_channels(Sysfs& sysfs, const PwmChip& chip,
                                          const HardwareConfig& config) {
  std::vector<PwmChannel> channels;
  for (const auto& number : {config.pwm_channel, config.reverse_pwm_channel}) {
    if (number) channels.emplace_back(sysfs, chip, *number);
  }
  // One channel's failure must not leave the other at an old duty.
  std::exception_ptr failure;
  for (PwmChannel& channel : channels) {
    try {
      channel.start(pwm_period_ns(config), config.pwm_active_low);
    } catch (const std::runtime_error&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return channels;
}

}  // namespace motord::hw
