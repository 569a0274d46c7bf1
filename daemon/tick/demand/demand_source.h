#pragma once

#include <cstdint>
#include <optional>

#include "control/reference/profile.h"
#include "daemon/tick/command.h"
#include "daemon/tick/report.h"

namespace motord {

// What the user has asked of the motor, tick by tick: a held speed or duty, or a profile.
class DemandSource {
 public:
  explicit DemandSource(double period_s) : player_(period_s) {}

  // These count from the next call of advance.
  void hold(const command::Hold& hold) {
    demand_ = hold.demand;
    profile_.playing = positioning_ = false;
  }
  // The position loop then gives the demand.
  void follow_position() {
    hold({});
    positioning_ = true;
  }
  void play(const command::RunProfile& profile) {
    player_.start(profile.segments, demand_.value_or(control::Demand{}));
    profile_ = {.number = profile_.number + 1, .ticks = -1, .playing = true};
    positioning_ = false;
  }
  void clear() {
    demand_.reset();
    profile_.playing = positioning_ = false;
  }

  // Empty once the profile has ended.
  std::optional<control::Demand> advance(std::int64_t periods) {
    if (profile_.playing) {
      profile_.ticks = profile_.ticks < 0 ? 0 : profile_.ticks + periods;
      demand_ = player_.at(profile_.ticks);
      profile_.finished = !demand_;
    }
    return demand_;
  }

  [[nodiscard]] bool holds_duty() const {
    return !profile_.playing && demand_ && demand_->open_loop;
  }
  [[nodiscard]] bool positioning() const { return positioning_; }
  [[nodiscard]] const ProfileProgress& profile() const { return profile_; }

 private:
  control::ProfilePlayer player_;
  std::optional<control::Demand> demand_;
  ProfileProgress profile_;
  bool positioning_ = false;
};

}  // namespace motord
