#include "hw/real/h_bridge.h"

#include <sys/mman.h>

#include <cerrno>
#include <cmath>
#include <new>
#include <system_error>

namespace motord::hw {

HBridge::HBridge(BridgeOutputs& outputs, LastFailure& failure, Wiring wiring,
                 std::int64_t period_ns)
    : outputs_(outputs), failure_(failure), wiring_(wiring), period_ns_(period_ns) {
  void* page =
      mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  cuts_.reset(new (page) Counter(0));
}

void HBridge::Unmap::operator()(Counter* counter) const { munmap(counter, sizeof(Counter)); }

[[gnu::flatten]] bool HBridge::set(Drive drive) noexcept {
  // Looks again afterwards, because our writes may have landed on top of someone's cut.
  if (!was_cut() && apply(drive) && !was_cut()) return true;
  coast();
  return false;
}

void HBridge::cut_from_anywhere() noexcept {
  const int interrupted_errno = errno;
  cut_for_good_ = true;
  // Counted on both sides, so that a set() that overlaps any part of the cut notices it.
  ++*cuts_;
  cut();
  ++*cuts_;
  errno = interrupted_errno;
}

bool HBridge::was_cut() noexcept {
  const std::uint32_t cuts = *cuts_;
  if (cuts == cuts_seen_ && !cut_for_good_) return false;
  cuts_seen_ = cuts;
  failure_.record(LastFailure::Kind::kCut);
  return true;
}

bool HBridge::apply(Drive drive) noexcept {
  if (mode_ == Mode::kUnknown && !coast()) return false;
  if (drive.bridge == Bridge::kBrake) {
    return move_to(Mode::kBrake, wiring_ == Wiring::kPwmDirection ? 0 : period_ns_);
  }
  if (drive.bridge != Bridge::kDrive) return mode_ == Mode::kCoast || coast();

  if (std::isnan(drive.duty) || std::abs(drive.duty) > 1) {
    failure_.record(LastFailure::Kind::kBadDuty);
    return false;
  }
  const std::int64_t duty_ns = std::llrint(std::abs(drive.duty) * static_cast<double>(period_ns_));
  const bool reverse = duty_ns == 0 ? mode_ == Mode::kReverse : drive.duty < 0;
  const Mode mode = reverse ? Mode::kReverse : Mode::kForward;
  if (mode != mode_ && duty_ns_ != 0) return write_duty(0);
  return move_to(mode, duty_ns);
}

bool HBridge::move_to(Mode mode, std::int64_t duty_ns) noexcept {
  if (mode != mode_) {
    PinLevels levels{.in1 = mode != Mode::kReverse, .in2 = mode != Mode::kForward, .enable = true};
    if (mode != Mode::kBrake) levels.direction = mode == Mode::kForward;
    if (!write_duty(0) || !write_pins(levels)) return false;
    mode_ = mode;
  }
  return write_duty(duty_ns);
}

// Writes to the channels that the present mode uses.
bool HBridge::write_duty(std::int64_t duty_ns) noexcept {
  if (duty_ns == duty_ns_) return true;
  duty_ns_ = duty_ns;
  if (wiring_ != Wiring::kDualPwm) return write_channel(0, duty_ns);
  return (mode_ == Mode::kReverse || write_channel(0, duty_ns)) &&
         (mode_ == Mode::kForward || write_channel(1, duty_ns));
}

bool HBridge::write_channel(std::size_t channel, std::int64_t duty_ns) noexcept {
  const int error = outputs_.set_duty(channel, duty_ns);
  if (error != 0) failure_.record(LastFailure::Kind::kSetDuty, error);
  return error == 0;
}

bool HBridge::write_pins(PinLevels levels) noexcept {
  const int error = outputs_.set_pins(levels);
  if (error != 0) failure_.record(LastFailure::Kind::kSetPins, error);
  return error == 0;
}

// Tries every output, and touches nothing that the control thread changes. The direction pin stays
// as it is: if the duty is stuck, moving it would reverse the motor.
bool HBridge::cut() noexcept {
  const bool first = write_channel(0, 0);
  const bool second = wiring_ != Wiring::kDualPwm || write_channel(1, 0);
  const bool pins = write_pins({});
  return first && second && pins;
}

bool HBridge::coast() noexcept {
  mode_ = cut() ? Mode::kCoast : Mode::kUnknown;
  duty_ns_ = 0;
  return mode_ == Mode::kCoast;
}

}  // namespace motord::hw
