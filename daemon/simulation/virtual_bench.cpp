#include "daemon/simulation/virtual_bench.h"

#include <cmath>

#include "api/error.h"
#include "daemon/service/error_codes.h"
#include "daemon/settings/setting_table.h"
#include "daemon/tick/denormals.h"
#include "daemon/tuning/autotune_outcome.h"
#include "daemon/tuning/tuning_document.h"

namespace motord {

VirtualBench::VirtualBench(const Settings& settings, const std::string& plant_command)
    : settings_(settings),
      period_ns_(std::llround(bench_scale(settings).period_s * 1e9)),
      deadline_ns_(-period_ns_),
      mean_late_ns_(settings.sim_loop_jitter_us * 1e3),
      random_(static_cast<std::uint64_t>(settings.sim.seed)) {
  flush_denormals_to_zero();
  if (plant_command.empty()) {
    simulated_ = std::make_unique<hw::SimulatedMotor>(settings.sim);
    tick_ = std::make_unique<Tick>(tick_config(settings), *simulated_);
  } else {
    external_ = std::make_unique<hw::ExternalPlant>(plant_command);
    tick_ = std::make_unique<Tick>(tick_config(settings), *external_);
  }
}

VirtualBench::VirtualBench(const Settings& settings,
                           const std::function<hw::ModelMotor::Model(double)>& start)
    : VirtualBench(settings) {
  modelled_ = std::make_unique<hw::ModelMotor>(start(period_s()), period_ns_, settings.sim);
  tick_ = std::make_unique<Tick>(tick_config(settings), *modelled_);
  simulated_.reset();
}

std::optional<double> VirtualBench::true_rpm() const {
  if (modelled_) return modelled_->output_rpm();
  return simulated_ ? std::optional(simulated_->output_rpm()) : std::nullopt;
}

const Report& VirtualBench::step(Fault alarm) {
  std::int64_t late_ns = 0;
  if (mean_late_ns_ > 0 && deadline_ns_ >= 0) {
    // Exponential, for the long tail that real lateness has.
    const double uniform = static_cast<double>((random_() >> 11U) + 1) * 0x1p-53;
    late_ns = std::llround(-mean_late_ns_ * std::log(uniform));
  }
  const std::int64_t periods = 1 + late_ns / period_ns_;
  deadline_ns_ += periods * period_ns_;
  return tick_->run({deadline_ns_, deadline_ns_ + late_ns % period_ns_, periods}, alarm);
}

const Report& VirtualBench::run_for(double duration_s, const Observer& observe) {
  const std::int64_t end_ns = deadline_ns_ + std::llround(duration_s * 1e9);
  while (true) {
    const Report& report = step();
    if (observe) observe(report);
    if (deadline_ns_ >= end_ns) return report;
  }
}

control::Design VirtualBench::autotune(control::Directions directions, const Observer& observe) {
  apply(command::StartAutotune{directions, settings_.max_setpoint_rpm / settings_.no_load_rpm});
  control::Design design;
  Report report;
  do {
    report = run_for(0, observe);
    if (report.autotune.phase != AutotunePhase::kDesign) continue;
    try {
      design = control::design_from(tick_->autotune_recording(), bench_scale(settings_));
    } catch (const std::runtime_error& error) {
      apply(command::Stop{});
      throw api::Error(kAutotuneRefused, std::string("the autotune failed: ") + error.what());
    }
    apply(command::TryDesign{design});
  } while (report.autotune.under_way());
  if (report.autotune.outcome != AutotuneOutcome::kPassed) {
    throw api::Error(report.fault == Fault::kNone ? kAutotuneRefused : kMotorFaulted,
                     "the autotune failed: " + autotune_refusal(report));
  }
  design = control::with_softer_pid(design, report.autotune.pid_share, bench_scale(settings_));
  settings_.control.pid = design.pid;
  apply(command::Configure{live_config(settings_)});
  while (step().run != 0) continue;
  return design;
}

control::Tuning VirtualBench::tuning() {
  const auto tuning = std::make_shared<control::Tuning>();
  apply(command::GetTuning{tuning});
  return *tuning;
}

void VirtualBench::import_tuning(const Json& document) {
  const ParsedTuning parsed = parse_tuning(document, settings_);
  const Json gains = parsed.gains.value_or(Json::object());
  for (const auto& [key, value] : gains.items()) find_setting(key).set(settings_, value);
  apply(command::Configure{live_config(settings_)});
  apply(command::SetTuning{parsed.tuning});
}

void VirtualBench::play(const Scenario& scenario, const Observer& observe) {
  apply(command::RunProfile{scenario.segments});
  Report report = step();
  const std::int64_t start_ns = deadline_ns_;
  const std::int64_t ticks = control::profile_ticks(scenario.segments, period_s());
  if (external_) external_->start_scenario(start_ns);

  auto event = scenario.events.begin();
  for (std::int64_t tick = 0; tick < ticks; tick = (deadline_ns_ - start_ns) / period_ns_) {
    report.sample.tick = tick;
    report.sample.t_s = static_cast<double>(tick) * period_s();
    observe(report);
    for (; event != scenario.events.end() && event->at_s < report.sample.t_s + period_s() / 2;
         ++event) {
      if (simulated_) simulated_->configure(event->sim);
    }
    report = step();
  }
}

void VirtualBench::finish() {
  if (external_) external_->finish();
}

}  // namespace motord
