#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <functional>
#include <limits>

#include "tests/daemon/safety/watched_loop.h"
#include "tests/support/virtual_motor.h"

namespace motord {
namespace {

// RapidCheck's ranges start narrow, but every choice must be open to every sequence.
int any_below(std::size_t end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(end)));
}
double any_share() { return (any_below(201) - 100) / 100.0; }
std::optional<double> any_timeout_s() {
  return any_below(3) == 0 ? std::optional((10 + any_below(400)) * 1e-3) : std::nullopt;
}

using Actions = std::vector<std::function<void()>>;
void do_one_of(const Actions& actions) { actions[any_below(actions.size())](); }

struct EarlierAutotune {
  testing::VirtualMotor motor;
  control::Design design = motor.autotune();
  control::Tuning tuning = motor.tuning();
};

class RandomSequence {
 public:
  RandomSequence(const EarlierAutotune& earlier, testing::Reached& reached)
      : earlier_(earlier), loop_(settings_, reached) {}

  // Each part starts on a sound bench, or most of the time would be spent in one fault.
  void play_part() {
    mend();
    if (any_below(12) == 0) {
      autotune_up_to_its_design();
    } else {
      move();
    }
    for (int actions = 0; actions < 6; ++actions) {
      // Often none, so that orders and stops meet in the queue.
      run(any_below(3) == 0 ? any_below(3) : any_below(250));
      do_one_of({[&] { move(); }, [&] { instruct(); }, [&] { instruct(); }, [&] { configure(); },
                 [&] { break_something(); }});
    }
    run(any_below(600));
  }

 private:
  void run(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) loop_.tick(periods_);
  }

  void set(const char* key, const Json& value) {
    find_setting(key).set(settings_, value);
    loop_.motor.simulated.configure(settings_.sim);
    loop_.send(command::Configure{live_config(settings_)});
  }

  void mend() {
    settings_ = sound_;
    set("bridge.brake_on_stop", any_below(2) == 0);
    mend_interface();
    run(2);
    loop_.send(command::ClearFault{});
  }

  void mend_interface() {
    loop_.motor.reads_fail = loop_.motor.emergency_stop = loop_.motor.refuses_to_drive = false;
    loop_.alarm = Fault::kNone;
    periods_ = 1;
  }

  void autotune_up_to_its_design() {
    loop_.stop();
    loop_.send(command::StartAutotune{});
    run(10);
    while (loop_.report().autotune.phase == AutotunePhase::kSteps) run(1);
    if (any_below(5) != 0) loop_.send(command::TryDesign{earlier_.design});
  }

  void move() {
    const double share = any_share();
    const auto timeout_s = any_timeout_s();
    const auto profile = [&](bool open_loop) {
      const double top = open_loop ? 1 : 70;
      const auto shape = static_cast<control::Shape>(any_below(6));
      return command::RunProfile{{{shape, {share * top, open_loop}, 0.3, top, 10, 20}}, timeout_s};
    };
    const auto directions = static_cast<control::Directions>(any_below(3));
    const std::vector<Command> moves{command::Hold{{150 * share}, timeout_s},
                                     command::Hold{{60 * share}, timeout_s},
                                     command::Hold{{share, true}, timeout_s},
                                     command::MoveTo{share, 60, timeout_s},
                                     profile(false),
                                     profile(true),
                                     command::StartAutotune{directions, 1, timeout_s}};
    loop_.send(moves[any_below(moves.size())]);
  }

  void instruct() {
    const auto send = [&](Command command) {
      return [this, command = std::move(command)] { loop_.send(command); };
    };
    do_one_of({[&] { loop_.stop(); }, send(command::Stop{}), send(command::ClearFault{}),
               send(command::Renew{}), send(command::SetTimeout{any_timeout_s()}),
               send(command::SetTuning{earlier_.tuning}), send(command::SetTuning{}),
               send(command::GetTuning{std::make_shared<control::Tuning>()}),
               send(command::TryDesign{earlier_.design}), send(command::TryDesign{}),
               [&] { mend_interface(); }, [&] { stop_behind_a_queue(); }});
  }

  void stop_behind_a_queue() {
    for (int orders = any_below(20); orders > 0; --orders) move();
    run(any_below(3));
    loop_.stop();
  }

  void configure() {
    const double share = any_share();
    const std::size_t controller = any_below(control::controller_kinds().size());
    const auto select = [&] { loop_.send(command::Configure{live_config(settings_), controller}); };
    const auto limit_duty = [&] { set("bridge.max_duty", std::max(std::abs(share), 0.01)); };
    do_one_of({select, select, limit_duty, limit_duty,
               [&] { set("bridge.max_current_a", 6 + 5.5 * share); },
               [&] { set("pid.kp", 5000 + 5000 * share); },
               [&] { set("control.learning", share > 0); }});
  }

  void break_something() {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double not_finite = std::array{std::nan(""), kInfinity, -kInfinity}[any_below(3)];
    do_one_of(
        {[&] { set("sim.encoder_fault", "absent"); }, [&] { set("sim.encoder_fault", "reversed"); },
         [&] { set("sim.encoder_fault", any_below(2) == 0 ? "a-dead" : "b-dead"); },
         [&] { set("sim.jammed", true); }, [&] { set("sim.load_nm", 6 * any_share()); },
         [&] { set("sim.lost_edge_fraction", 0.2); }, [&] { set("safety.overspeed_rpm", 10); },
         [&] { set("motor.thermal_time_s", 0.1), set("sim.drag_nm", 5); },
         [&] { loop_.send(command::Hold{{not_finite, any_below(2) == 0}}); },
         [&] { periods_ = 2 + any_below(3); }, [&] { loop_.motor.reads_fail = true; },
         [&] { loop_.motor.refuses_to_drive = true; }, [&] { loop_.motor.emergency_stop = true; },
         [&] { loop_.alarm = Fault::kFrozen; }, [&] { loop_.alarm = Fault::kGuardianLost; }});
  }

  const EarlierAutotune& earlier_;
  const bool inverted_ = any_below(2) == 0;
  const Settings sound_ =
      resolve_settings({{"bridge.invert", inverted_}, {"encoder.invert", inverted_}});
  Settings settings_ = sound_;
  std::int64_t periods_ = 1;
  testing::WatchedLoop loop_;
};

TEST(Safety, WhateverHappensTheDriveIsOffInIdleAndFaultAndWithinItsLimit) {
  const EarlierAutotune earlier;
  testing::Reached reached;
  ASSERT_TRUE(rc::check([&] {
    RandomSequence sequence(earlier, reached);
    for (int part = 0; part < 8; ++part) sequence.play_part();
  }));

  EXPECT_EQ(reached.commands.size(), std::variant_size_v<Command>);
  EXPECT_EQ(reached.driving_controllers.size(), control::controller_kinds().size());
  for (const FaultText& text : fault_texts()) {
    if (text.fault == Fault::kNone) continue;
    EXPECT_TRUE(reached.faults_while_driving.contains(text.fault)) << text.code;
  }
  EXPECT_TRUE(reached.phases.contains(AutotunePhase::kDesign));
  EXPECT_TRUE(reached.phases_cut_by_fault.contains(AutotunePhase::kSteps));
  EXPECT_TRUE(reached.phases_cut_by_fault.contains(AutotunePhase::kTrial));
  EXPECT_TRUE(reached.timeout);
  EXPECT_TRUE(reached.limit_lowered_under_duty);
  EXPECT_TRUE(reached.move_cancelled_by_stop);
}

}  // namespace
}  // namespace motord
