#include "hw/real/real_motor.h"

#include <stdexcept>
#include <vector>

#include "hw/real/config_check.h"
#include "hw/real/failure.h"
#include "hw/real/gpio/bridge_pins.h"
#include "hw/real/gpio/chip.h"
#include "hw/real/gpio/edge_reader.h"
#include "hw/real/gpio/safety_pins.h"
#include "hw/real/h_bridge.h"
#include "hw/real/pwm/channel.h"

namespace motord::hw {
namespace {

class LinuxOutputs final : public BridgeOutputs {
 public:
  // The pins come first, so that a second daemon on them is refused before it touches the PWM.
  LinuxOutputs(const HardwareConfig& config, const GpioChip& gpio, const PwmChip& pwm)
      : pins_(gpio, config), channels_(open_pwm_channels(sysfs_, pwm, config)) {
    pins_.take_direction();
  }

  int set_duty(std::size_t channel, std::int64_t duty_ns) noexcept override {
    return channels_[channel].set_duty(duty_ns);
  }
  int set_pins(PinLevels levels) noexcept override { return pins_.set(levels); }

 private:
  Sysfs sysfs_;
  BridgePins pins_;
  std::vector<PwmChannel> channels_;
};

class RealMotor final : public Motor {
 public:
  RealMotor(const HardwareConfig& config, const GpioChip& gpio, const PwmChip& pwm)
      : encoder_(gpio.request_edges({*config.encoder_a_pin, *config.encoder_b_pin},
                                    EdgeReader::kKernelBufferEvents)),
        edges_(encoder_.fd(), *config.encoder_a_pin, encoder_levels(config)),
        safety_pins_(gpio, config),
        outputs_(config, gpio, pwm),
        bridge_(outputs_, failure_, config.wiring, pwm_period_ns(config)) {
    if (!bridge_.set({})) throw std::runtime_error(failure_.describe());
  }

  [[nodiscard]] LineLevels initial_levels() const override { return edges_.initial_levels(); }
  Reading read(std::int64_t /*now_ns*/) override {
    Reading reading = edges_.read(failure_);
    safety_pins_.read_estop(reading, failure_);
    return reading;
  }
  // A bridge that cannot be set stops the heartbeat, so that an external watchdog cuts it.
  [[nodiscard]] bool set_drive(Drive drive) override {
    return bridge_.set(drive) && safety_pins_.beat(failure_);
  }
  [[nodiscard]] std::string failure() const override { return failure_.describe(); }
  void cut_from_anywhere() noexcept override { bridge_.cut_from_anywhere(); }

 private:
  [[nodiscard]] LineLevels encoder_levels(const HardwareConfig& config) const {
    return {.a = encoder_.level(*config.encoder_a_pin), .b = encoder_.level(*config.encoder_b_pin)};
  }

  LastFailure failure_;
  GpioLines encoder_;
  EdgeReader edges_;
  SafetyPins safety_pins_;
  LinuxOutputs outputs_;
  HBridge bridge_;  // Last, so that it cuts the drive while the outputs are still open.
};

}  // namespace

std::unique_ptr<Motor> open_real_motor(const HardwareConfig& config,
                                       const std::filesystem::path& root) {
  check_hardware_config(config);
  const GpioChip gpio(root / "dev", config.gpio_chip);
  const PwmChip pwm = find_pwm_chip(root / "sys/class/pwm", config.pwm_device);
  if (is_pi_gpio_chip(gpio.label())) check_pins_avoid_pwm(config, pwm.device);
  return std::make_unique<RealMotor>(config, gpio, pwm);
}

}  // namespace motord::hw
