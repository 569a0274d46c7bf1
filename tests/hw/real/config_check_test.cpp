#include "hw/real/config_check.h"

#include <gmock/gmock.h>

#include "hw/real/real_motor.h"
#include "tests/support/refusal.h"

namespace motord::hw {
namespace {

using ::testing::HasSubstr;

struct HardwareCheck : ::testing::Test {
  [[nodiscard]] std::string refusal() const {
    return testing::refusal_of<std::runtime_error>([this] { check_hardware_config(config); });
  }
  std::string pwm_refusal(const char* device, int enable_pin) {
    config.enable_pin = enable_pin;
    return testing::refusal_of<std::runtime_error>([&] { check_pins_avoid_pwm(config, device); });
  }

  HardwareConfig config{
      .encoder_a_pin = 23, .encoder_b_pin = 24, .direction_pin = 25, .pwm_channel = 0};
};

TEST_F(HardwareCheck, EachWiringNeedsItsOwnPinsAndNoOthers) {
  EXPECT_EQ(refusal(), "");
  config.wiring = Wiring::kDualPwm;
  EXPECT_THAT(refusal(), HasSubstr("bridge.dir_pin is set, but"));
  config.direction_pin.reset();
  EXPECT_THAT(refusal(), HasSubstr("pwm.reverse_channel is not set"));
  config.wiring = Wiring::kPwmIn1In2;
  config.in1_pin = 5;
  EXPECT_THAT(refusal(), HasSubstr("bridge.in2_pin is not set"));
  config.in2_pin = 6;
  EXPECT_EQ(refusal(), "");
}

TEST_F(HardwareCheck, RefusesRepeatedAndNegativeNumbers) {
  config.enable_pin = 24;
  EXPECT_THAT(refusal(), HasSubstr("encoder.b_pin and bridge.enable_pin are both 24"));
  config.enable_pin = -1;
  EXPECT_THAT(refusal(), HasSubstr("bridge.enable_pin is -1"));
}

TEST_F(HardwareCheck, RefusesAnImpossibleFrequency) {
  for (const double frequency_hz : {0.0, -1.0, 1e12, std::nan("")}) {
    config.pwm_frequency_hz = frequency_hz;
    EXPECT_THAT(refusal(), HasSubstr("pwm.frequency_hz"));
  }
}

TEST_F(HardwareCheck, KeepsGpioOffThePinsOfAChannelInUse) {
  EXPECT_THAT(pwm_refusal("fe20c000.pwm", 12), HasSubstr("bridge.enable_pin is GPIO 12"));
  EXPECT_THAT(pwm_refusal("fe20c000.pwm", 18), HasSubstr("PWM channel 0"));
  EXPECT_EQ(pwm_refusal("fe20c000.pwm", 13), "");
  EXPECT_EQ(pwm_refusal("1f00098000.pwm", 18), "");
  EXPECT_EQ(pwm_refusal("another.pwm", 12), "");
  config.reverse_pwm_channel = 3;
  EXPECT_THAT(pwm_refusal("1f00098000.pwm", 19), HasSubstr("PWM channel 3"));
}

TEST_F(HardwareCheck, OpeningNamesAMissingGpioChip) {
  config.gpio_chip = "no-such-chip";
  EXPECT_THAT(testing::refusal_of<std::runtime_error>([this] { open_real_motor(config); }),
              HasSubstr("found no GPIO chip labelled no-such-chip"));
}

}  // namespace
}  // namespace motord::hw
