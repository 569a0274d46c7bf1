#include <gmock/gmock.h>

#include "hw/real/pwm/channel.h"
#include "tests/hw/real/fake_pwm_kernel.h"
#include "tests/support/refusal.h"

namespace motord::hw {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct SysfsPwm : ::testing::Test {
  std::vector<PwmChannel> open() { return open_pwm_channels(kernel, chip, config); }
  std::string refusal() {
    return testing::refusal_of<std::runtime_error>([this] { open(); });
  }
  [[nodiscard]] std::string get(const char* path) const {
    return FakePwmKernel::get(chip.folder / path);
  }

  FakePwmKernel kernel;
  PwmChip chip = kernel.add_chip("pwmchip2", "1f00098000.pwm");
  HardwareConfig config{.pwm_channel = 0};
};

TEST_F(SysfsPwm, FindsTheChipByItsDeviceAndNotTheFan) {
  const PwmChip fan = kernel.add_chip("pwmchip0", "1f0009c000.pwm");
  EXPECT_EQ(find_pwm_chip(kernel.root, "").folder, chip.folder);
  EXPECT_EQ(find_pwm_chip(kernel.root, fan.device).folder, fan.folder);
  EXPECT_THAT(testing::refusal_of<std::runtime_error>([&] { find_pwm_chip(kernel.root, "other"); }),
              HasSubstr("set pwm.device to 1f00098000.pwm or 1f0009c000.pwm"));
  EXPECT_THAT(
      testing::refusal_of<std::runtime_error>([&] { find_pwm_chip(kernel.root / "absent", ""); }),
      HasSubstr("dtoverlay=pwm-2chan"));
}

TEST_F(SysfsPwm, StartsAFreshChannelWithItsPeriodAndLeavesItEnabled) {
  EXPECT_EQ(open()[0].set_duty(80), 0);
  EXPECT_THAT(kernel.log, ElementsAre("pwm0/period=50000", "pwm0/polarity=normal", "pwm0/enable=1",
                                      "pwm0/duty_cycle=80"));
}

TEST_F(SysfsPwm, ZeroesAnOldDutyFirst) {
  FakePwmKernel::add_channel(chip.folder / "pwm0", "1000000", "1000000");
  config.pwm_active_low = true;
  open();
  EXPECT_THAT(kernel.log, ElementsAre("pwm0/duty_cycle=0", "pwm0/period=50000",
                                      "pwm0/polarity=inversed", "pwm0/enable=1"));
}

TEST_F(SysfsPwm, ARefusedPolarityLeavesAnActiveLowBridgeOff) {
  FakePwmKernel::add_channel(chip.folder / "pwm0", "1000", "1000");
  config.pwm_active_low = true;
  kernel.refused = "pwm0/polarity=inversed";
  EXPECT_THAT(refusal(), HasSubstr("pwm.active_low"));
  EXPECT_EQ(get("pwm0/duty_cycle"), get("pwm0/period"));
}

TEST_F(SysfsPwm, OneChannelsFailureStillZeroesTheOther) {
  FakePwmKernel::add_channel(chip.folder / "pwm1", "1000", "1000");
  config.reverse_pwm_channel = 1;
  kernel.refused = "pwm0/period=50000";
  EXPECT_THAT(refusal(), HasSubstr("pwm.frequency_hz"));
  EXPECT_EQ(get("pwm1/duty_cycle"), "0");
}

TEST_F(SysfsPwm, WaitsForUdevButNotForEver) {
  kernel.udev_delay = std::chrono::hours(1);
  EXPECT_THAT(refusal(), HasSubstr("Permission denied. Run `sudo adduser $USER gpio`"));
  EXPECT_EQ(kernel.waited, std::chrono::seconds(2));
  kernel.udev_delay = kernel.waited + std::chrono::milliseconds(300);
  EXPECT_EQ(refusal(), "");
}

TEST_F(SysfsPwm, ASecondUserIsRefusedWithoutAWrite) {
  config.pwm_channel = 1;
  auto first = open();
  kernel.log.clear();
  config = {.pwm_channel = 0, .reverse_pwm_channel = 1};
  EXPECT_THAT(refusal(), HasSubstr("PWM channel 1 of 1f00098000.pwm is locked by another motord"));
  EXPECT_THAT(kernel.log, IsEmpty());
  first.clear();
  EXPECT_EQ(refusal(), "");
}

TEST_F(SysfsPwm, ExplainsAChannelThatCannotBeExported) {
  kernel.held_by_driver = true;
  EXPECT_THAT(refusal(), HasSubstr("belongs to a kernel driver"));
  config.pwm_channel = 2;
  EXPECT_THAT(refusal(), HasSubstr("channels are 0 to 1"));
}

TEST_F(SysfsPwm, ReportsARefusedDuty) {
  kernel.refused = "pwm0/duty_cycle=7";
  EXPECT_EQ(open()[0].set_duty(7), EINVAL);
  EXPECT_EQ(Sysfs().write(-1, "0"), EBADF);
}

}  // namespace
}  // namespace motord::hw
