#pragma once

#include <rapidcheck.h>

#include <cmath>
#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "daemon/realtime/control_loop.h"
#include "daemon/settings/settings.h"
#include "hw/sim/simulated_motor.h"

namespace motord::testing {

// A simulated motor whose interface can fail, and which keeps what it was last asked.
class WatchedMotor final : public hw::Motor {
 public:
  explicit WatchedMotor(const hw::SimConfig& config) : simulated(config) {}

  [[nodiscard]] hw::LineLevels initial_levels() const override {
    return simulated.initial_levels();
  }
  hw::Reading read(std::int64_t now_ns) override {
    asked.clear();
    return {simulated.read(now_ns).edges, reads_fail, emergency_stop};
  }
  bool set_drive(hw::Drive drive) override {
    asked.push_back(drive);
    return !(refuses_to_drive && drive.bridge == hw::Bridge::kDrive) && simulated.set_drive(drive);
  }

  hw::SimulatedMotor simulated;
  std::vector<hw::Drive> asked;  // In this tick.
  bool reads_fail = false;
  bool emergency_stop = false;
  bool refuses_to_drive = false;
};

// Whether the drive may be on, worked out from the commands and never from the tick's own state.
class Permission {
 public:
  void stop() { granted_ = false; }
  void fault() {
    latched_ = true;
    granted_ = false;
  }
  void take(const Command& command, std::int64_t now_ns) {
    std::visit(
        [&](const auto& what) {
          if constexpr (requires { what.timeout_s; }) take_timeout(command, what.timeout_s, now_ns);
        },
        command);
    if (std::holds_alternative<command::Renew>(command)) renewed_ns_ = now_ns;
    if (std::holds_alternative<command::ClearFault>(command)) latched_ = false;
  }
  bool stands(std::int64_t now_ns) {
    if (timeout_s_ && static_cast<double>(now_ns - renewed_ns_) * 1e-9 > *timeout_s_ + 1e-6) stop();
    return granted_;
  }

 private:
  void take_timeout(const Command& command, std::optional<double> timeout_s, std::int64_t now_ns) {
    if (moves_motor(command)) {
      const auto* hold = std::get_if<command::Hold>(&command);
      holds_duty_ = hold != nullptr && hold->demand.open_loop;
      granted_ = !latched_;
    } else if (holds_duty_ && !timeout_s) {
      return;
    }
    timeout_s_ = timeout_s;
    renewed_ns_ = now_ns;
  }

  bool granted_ = false;
  bool latched_ = false;
  bool holds_duty_ = false;
  std::optional<double> timeout_s_;
  std::int64_t renewed_ns_ = 0;
};

// What the sequences have reached, so that a test can tell that they reach everything.
struct Reached {
  std::set<std::size_t> commands;
  std::set<std::size_t> driving_controllers;
  std::set<Fault> faults_while_driving;
  std::set<AutotunePhase> phases;
  std::set<AutotunePhase> phases_cut_by_fault;
  bool timeout = false;
  bool limit_lowered_under_duty = false;
  bool move_cancelled_by_stop = false;
};

// The control loop behind its queues, with every tick judged by what the motor was asked.
class WatchedLoop {
 public:
  WatchedLoop(const Settings& settings, Reached& reached)
      : motor(settings.sim),
        loop_(tick_config(settings), motor, link_),
        max_duty_(settings.safety.max_duty),
        reached_(reached) {}

  void send(Command command) {
    if (link_.orders.write_available() == 0) return;
    link_.orders.push(&orders_.emplace_back(Order{std::move(command), {}, ++sequence_}));
  }
  void stop() { link_.stop_sequence = ++sequence_; }
  [[nodiscard]] const Report& report() const { return delivery_.report; }

  void tick(std::int64_t periods) {
    const Report before = report();
    const hw::Drive drive_before = motor.simulated.drive();
    now_ns_ += periods * 1'000'000;
    loop_.run_tick({now_ns_, now_ns_, periods}, alarm);
    loop_.deliver(0);
    link_.deliveries.pop(delivery_);
    follow_orders(before.state == State::kTuning);
    judge();
    note_reached(before, drive_before);
  }

  WatchedMotor motor;
  Fault alarm = Fault::kNone;

 private:
  void follow_orders(bool tuning) {
    if (const std::uint64_t stop = link_.stop_sequence; std::exchange(stop_, stop) != stop) {
      permission_.stop();
      tuning = false;
    }
    while (!orders_.empty() && orders_.front().sequence <= delivery_.applied.order) {
      const Command& command = orders_.front().command;
      const bool cancelled = moves_motor(command) && orders_.front().sequence < stop_;
      if (!cancelled && !(tuning && moves_motor(command))) permission_.take(command, now_ns_);
      if (std::holds_alternative<command::Stop>(command)) permission_.stop();
      if (const auto* configure = std::get_if<command::Configure>(&command)) {
        max_duty_ = configure->live.safety.max_duty;
      }
      reached_.commands.insert(command.index());
      reached_.move_cancelled_by_stop |= cancelled;
      orders_.pop_front();
    }
  }

  void judge() {
    if (alarm != Fault::kNone || motor.reads_fail || motor.emergency_stop ||
        report().state == State::kFault) {
      permission_.fault();
    }
    const bool permitted = permission_.stands(now_ns_);
    if (motor.asked.empty()) RC_FAIL("a tick did not set the drive");
    for (const hw::Drive& drive : motor.asked) {
      if (!(std::abs(drive.duty) <= max_duty_)) RC_FAIL("the duty passed its limit");
    }
    const hw::Drive drive = motor.simulated.drive();
    if (drive.bridge != hw::Bridge::kDrive && drive.duty == 0) return;
    if (report().state == State::kIdle || report().state == State::kFault) {
      RC_FAIL("the drive was on in idle or fault");
    }
    if (!permitted) RC_FAIL("the drive was on after a stop, a fault or a timeout");
  }

  void note_reached(const Report& before, hw::Drive drive_before) {
    if (report().sample.closed_loop != 0) reached_.driving_controllers.insert(report().controller);
    if (report().fault != Fault::kNone && drive_before.bridge == hw::Bridge::kDrive) {
      reached_.faults_while_driving.insert(report().fault);
      reached_.phases_cut_by_fault.insert(before.autotune.phase);
    }
    reached_.phases.insert(report().autotune.phase);
    reached_.timeout |= (report().notices & kTimeoutLapsed) != 0;
    reached_.limit_lowered_under_duty |= std::abs(drive_before.duty) > max_duty_;
  }

  ControlLink link_{1};
  ControlLoop loop_;
  std::deque<Order> orders_;
  Delivery delivery_;
  Permission permission_;
  std::uint64_t sequence_ = 0;
  std::uint64_t stop_ = 0;
  std::int64_t now_ns_ = 0;
  double max_duty_;
  Reached& reached_;
};

}  // namespace motord::testing
