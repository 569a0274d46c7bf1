#include "daemon/tick/tick.h"

#include <algorithm>
#include <cmath>

namespace motord {

Tick::Tick(const TickConfig& config, hw::Motor& motor)
    : config_(config),
      motor_(motor),
      encoder_(config.scale, {.level_a = motor.initial_levels().a,
                              .level_b = motor.initial_levels().b,
                              .invert = config.invert_encoder}),
      loop_(config),
      demands_(config.scale.period_s),
      timeout_(config.scale.period_s),
      position_(config.scale),
      autotuner_(config.scale, loop_),
      run_clock_(config.scale.period_s) {
  report_.controller = static_cast<std::uint8_t>(config.controller);
}

void Tick::apply(const Command& command) {
  const bool unavailable = report_.state == State::kFault || report_.state == State::kTuning;
  if (unavailable && moves_motor(command)) return;
  std::visit([this](const auto& what) { handle(what); }, command);
}

void Tick::handle(const command::Hold& hold) {
  demands_.hold(hold);
  timeout_.set(hold.timeout_s);
  report_.state = State::kRunning;
}

void Tick::handle(const command::MoveTo& move) {
  if (!demands_.positioning()) position_.forget();
  position_.aim(move.position_rev, move.max_rpm);
  demands_.follow_position();
  timeout_.set(move.timeout_s);
  report_.state = State::kRunning;
}

void Tick::handle(const command::Renew& /*renew*/) { timeout_.renew(); }

void Tick::handle(const command::SetTimeout& set) {
  if (set.timeout_s || !demands_.holds_duty()) timeout_.set(set.timeout_s);
}

void Tick::handle(const command::RunProfile& profile) {
  demands_.play(profile);
  timeout_.set(profile.timeout_s);
  report_.state = State::kRunning;
}

void Tick::handle(const command::StartAutotune& start) {
  demands_.clear();
  const SafetyConfig& safety = config_.live.safety;
  autotuner_.start(
      {start.directions, safety.max_duty, std::min(start.max_speed_pu, safety.overspeed_pu)},
      reading_);
  timeout_.set(start.timeout_s);
  report_.state = State::kTuning;
}

void Tick::handle(const command::TryDesign& attempt) { autotuner_.try_design(attempt.design); }

void Tick::handle(const command::SetTuning& set) {
  loop_.set_tuning(set.tuning);
  sound_tuning_ = set.tuning;
}

void Tick::handle(const command::GetTuning& get) { *get.into = loop_.tuning(); }

void Tick::handle(const command::Stop& /*stop*/) {
  autotuner_.abort();
  demands_.clear();
  if (active()) report_.state = State::kIdle;
}

void Tick::handle(const command::ClearFault& /*clear*/) {
  if (report_.state != State::kFault || report_.standing_cause != Fault::kNone) return;
  report_.state = State::kIdle;
  report_.fault = Fault::kNone;
}

void Tick::handle(const command::Configure& configure) {
  config_.live = configure.live;
  loop_.configure(configure.live);
  if (configure.controller) loop_.select(*configure.controller);
}

[[gnu::flatten]] const Report& Tick::run(const TickTime& time, Fault alarm) {
  report_.notices = 0;
  report_.missed_ticks += time.periods - 1;
  const bool commanded = active();
  const Fault read_fault = read_edges(time);
  loop_.estimate(reading_, past(time));
  supervise(time, read_fault != Fault::kNone ? read_fault : alarm);
  control(time, next_demand(time));
  drive(time);
  run_clock_.update({.driven = commanded, .at_rest = reading_.at_rest()}, time.periods);
  fill_sample(time);
  return report_;
}

bool Tick::active() const {
  return report_.state == State::kRunning || report_.state == State::kTuning;
}

SpeedLoop::Past Tick::past(const TickTime& time) const {
  if (drive_.bridge == hw::Bridge::kCoast) return {.periods = time.periods};
  return {.periods = time.periods, .duty = drive_.duty};
}

double Tick::elapsed_s(const TickTime& time) const {
  return static_cast<double>(time.periods) * config_.scale.period_s;
}

// The current limit can raise the duty, so a glitch on the lines must not pass for speed: it takes
// whole cycles, and two ticks that agree.
double Tick::back_emf_speed_pu(double previous_speed_pu) const {
  if (reading_.timing.window_s == 0 || reading_.speed_pu * previous_speed_pu <= 0) return 0;
  const double speed_pu = std::min({std::abs(reading_.speed_pu), 1.1 * std::abs(previous_speed_pu),
                                    config_.live.safety.overspeed_pu});
  return std::copysign(speed_pu, reading_.speed_pu);
}

Fault Tick::read_edges(const TickTime& time) {
  const hw::Reading reading = motor_.read(time.now_ns);
  encoder_.add(reading.edges, [](const hw::Edge& edge) { return edge.line == hw::Line::kB; });
  const double previous_speed_pu = reading_.timing.whole_cycles ? reading_.speed_pu : 0;
  reading_ = encoder_.read(time.deadline_ns);
  back_emf_speed_pu_ = back_emf_speed_pu(previous_speed_pu);
  if (reading.emergency_stop) return Fault::kEmergencyStop;
  return reading.failed ? Fault::kHardwareIo : Fault::kNone;
}

void Tick::supervise(const TickTime& time, Fault alarm) {
  constexpr double kCooledHeat = 0.9;
  report_.standing_cause = alarm;
  if (alarm == Fault::kNone && report_.fault == Fault::kOverheat && current_.heat() > kCooledHeat) {
    report_.standing_cause = Fault::kOverheat;
  }
  trip(alarm);

  if (!std::isfinite(loop_.identifier().filter().speed_pu())) trip(Fault::kNotFinite);
  if (drive_.bridge != hw::Bridge::kDrive) {
    supervisor_.reset(reading_);
    if (report_.state == State::kRunning) sound_tuning_ = loop_.tuning();
    return;
  }
  Effort effort{
      .duty = drive_.duty, .limited = report_.limited, .probing = report_.state == State::kTuning};
  // A shaft on its target is held at a speed of zero, though in open loop.
  if (demands_.positioning()) effort.reference_pu = 0;
  if (const auto& reference = loop_.reference()) effort.reference_pu = reference->speed_pu;
  const std::int64_t missed_ticks = time.realtime ? time.periods - 1 : 0;
  trip(supervisor_.update(config_.live.safety, {.encoder = reading_,
                                                .effort = effort,
                                                .heat = current_.heat(),
                                                .dt_s = elapsed_s(time),
                                                .missed_ticks = missed_ticks}));
}

std::optional<control::Demand> Tick::next_demand(const TickTime& time) {
  if (!active()) return std::nullopt;
  timeout_.advance(time.periods);
  if (report_.state == State::kTuning) {
    if (timeout_.lapsed()) {
      report_.notices |= kTimeoutLapsed;
      autotuner_.abort(AutotuneOutcome::kTimedOut);
    }
    const auto demand = autotuner_.step(reading_, drive_.duty, time.periods);
    if (!autotuner_.progress().under_way()) report_.state = State::kIdle;
    return demand;
  }
  const auto demand = demands_.advance(time.periods);
  if (!demand || timeout_.lapsed()) {
    report_.notices |= demand ? kTimeoutLapsed : kProfileEnded;
    handle(command::Stop{});
    return std::nullopt;
  }
  if (demands_.positioning())
    return position_.step(config_.live.reference, reading_, loop_.identifier(), elapsed_s(time));
  return demand;
}

void Tick::control(const TickTime& time, const std::optional<control::Demand>& demand) {
  range_ = current_.range(config_.live.safety, loop_.model(), back_emf_speed_pu_);
  driving_ = demand.has_value();
  if (!demand || demand->open_loop) {
    loop_.release();
    setpoint_rpm_ = 0;
    output_ = {.feedforward = demand ? demand->level : 0};
  } else {
    setpoint_rpm_ = demand->level;
    output_ = loop_.track(setpoint_rpm_ / config_.scale.no_load_rpm, reading_, past(time), range_);
    if (loop_.misbehaviour() == Misbehaviour::kChatter) report_.notices |= kPidTookOverFromChatter;
    if (loop_.misbehaviour() == Misbehaviour::kDivergence)
      report_.notices |= kPidTookOverFromDivergence;
  }
  if (!std::isfinite(output_.duty() + range_.low + range_.high)) trip(Fault::kNotFinite);
}

void Tick::drive(const TickTime& time) {
  const SafetyConfig& safety = config_.live.safety;
  // Shorting the winding is a duty of zero, so it waits until the current limit allows that.
  const bool brake = safety.brake_on_stop && range_.clamp(0) == 0;
  drive_ = driving_ ? hw::Drive{hw::Bridge::kDrive, range_.clamp(output_.duty())}
                    : hw::Drive{brake ? hw::Bridge::kBrake : hw::Bridge::kCoast, 0};
  drive_refused_ =
      !motor_.set_drive({drive_.bridge, config_.invert_bridge ? -drive_.duty : drive_.duty});
  if (drive_refused_) {
    trip(Fault::kHardwareIo);
    drive_ = {};
    if (!motor_.set_drive(drive_)) report_.standing_cause = Fault::kHardwareIo;
  }
  report_.limited = drive_.duty != 0 && range_.at_limit(drive_.duty);
  current_.update(safety, loop_.model(),
                  {.wanted_duty = output_.duty(),
                   .duty = drive_.duty,
                   .bridge_open = drive_.bridge == hw::Bridge::kCoast,
                   .speed_pu = back_emf_speed_pu_},
                  elapsed_s(time));
}

// The first cause is the one that is kept.
void Tick::trip(Fault fault) {
  if (fault == Fault::kNone) return;
  if (fault == Fault::kNotFinite) loop_.forget();
  // A freeze in the middle of a tick shows first as a refusal to drive over the guardian's cut.
  const bool explains =
      fault == Fault::kFrozen && report_.fault == Fault::kHardwareIo && drive_refused_;
  if (report_.state == State::kFault && !explains) return;
  // What the networks learned from a broken bench is not about the motor.
  const bool misled = fault == Fault::kNoMotion || fault == Fault::kEncoderReversed ||
                      fault == Fault::kEncoderLineDead || fault == Fault::kEdgeLoss;
  if (misled && report_.state == State::kRunning) loop_.set_tuning(sound_tuning_);
  autotuner_.abort();
  driving_ = false;
  report_.state = State::kFault;
  report_.fault = fault;
  ++report_.fault_count;
  demands_.clear();
  loop_.release();
  output_ = {};
}

void Tick::fill_sample(const TickTime& time) {
  constexpr double kMeanSquareS = 1;
  report_.run = run_clock_.run();
  report_.count = reading_.count;
  report_.edges = reading_.counts;
  report_.heat = current_.heat();
  report_.controller = static_cast<std::uint8_t>(loop_.controller());
  report_.target_rev =
      demands_.positioning() ? std::optional(position_.target_rev()) : std::nullopt;
  report_.on_target = demands_.positioning() && position_.on_target();
  report_.autotune = autotuner_.progress();
  report_.profile = demands_.profile();
  report_.holds_duty = demands_.holds_duty();

  const double rpm = config_.scale.no_load_rpm;
  const auto& reference = loop_.reference();
  const control::NetworkView view = loop_.view();
  Sample& sample = report_.sample;
  sample.tick = run_clock_.tick();
  sample.t_s = static_cast<double>(sample.tick) * config_.scale.period_s;
  if (report_.profile.playing && report_.profile.ticks == 0) report_.profile_start_s = sample.t_s;
  sample.setpoint_rpm = setpoint_rpm_;
  sample.reference_rpm = reference ? reference->speed_pu * rpm : 0;
  sample.speed_rpm = loop_.identifier().speed_pu() * rpm;
  sample.measured_rpm = reading_.speed_pu * rpm;
  sample.position_rev = reading_.position_rev;
  sample.duty = drive_.duty;
  sample.duty_feedforward = output_.feedforward;
  sample.duty_feedback = output_.feedback;
  sample.identified_rpm = view.identified_pu * rpm;
  sample.late_us = static_cast<double>(time.now_ns - time.deadline_ns) * 1e-3;
  report_.worst_late_us = sample.late_us + (elapsed_s(time) - config_.scale.period_s) * 1e6;
  sample.current_a = current_.current_a();
  sample.closed_loop = reference ? 1 : 0;

  const double weight = control::lag_weight(config_.scale.period_s, kMeanSquareS);
  sample.control_error_rpm = reference ? sample.reference_rpm - sample.speed_rpm : 0;
  sample.control_mse_rpm2 +=
      weight * (control::square(sample.control_error_rpm) - sample.control_mse_rpm2);
  sample.identification_error_rpm = sample.speed_rpm - sample.identified_rpm;
  sample.identification_mse_rpm2 +=
      weight * (control::square(sample.identification_error_rpm) - sample.identification_mse_rpm2);
  sample.identified_state_1 = view.states[0];
  sample.identified_state_2 = view.states[1];
  sample.identified_state_3 = view.states[2];
  sample.identifier_weight_norm = view.identifier_norm;
  sample.feedforward_weight_norm = view.feedforward_norm;
  sample.feedback_weight_norm = view.feedback_norm;
  sample.gain_guard = view.gain_guard;
  sample.learning = view.learning ? 1 : 0;
}

}  // namespace motord
