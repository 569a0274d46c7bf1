#include "daemon/service/motor_channel.h"

#include <gtest/gtest.h>

namespace motord {
namespace {

TEST(MotorChannel, ADrainEndsThoughReportsComeAsFastAsTheyAreTaken) {
  api::EventLoop loop;
  ControlLink link(8);
  MotorChannel channel(loop, link);
  int taken = 0;
  channel.listen([&](const Delivery& /*delivery*/) {
    if (++taken < 100) link.deliveries.push({});
  });
  for (int report = 0; report < 3; ++report) link.deliveries.push({});
  channel.drain();
  EXPECT_EQ(taken, 3);
}

}  // namespace
}  // namespace motord
