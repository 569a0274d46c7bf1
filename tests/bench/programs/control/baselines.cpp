#include "tests/bench/programs/control/baselines.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "control/analysis/pid_loop.h"
#include "control/tuning/pid_design.h"
#include "daemon/files/files.h"
#include "daemon/simulation/virtual_bench.h"
#include "daemon/tuning/tuning_document.h"

namespace motord::bench {
namespace {

using control::PidGains;
using Move = std::function<void(PidGains&, double)>;

Move scaling(double PidGains::* gain, double pace) {
  return [=](PidGains& gains, double by) { gains.*gain *= std::exp(pace * by); };
}
Move shifting(double PidGains::* gain, double pace, double most) {
  return [=](PidGains& gains, double by) {
    gains.*gain = std::clamp(gains.*gain + pace * by, 0.0, most);
  };
}

control::MotorModel true_model(const BenchMotor& motor) {
  const MotorSheet& sheet = motor.sheet;
  const double free_pu =
      sheet.free_rad_s() * 30 / std::numbers::pi / sheet.gear_ratio / motor.settings().no_load_rpm;
  return {.gain_per_s = free_pu / sheet.time_constant_s(),
          .back_emf = 1 / free_pu,
          .lag_s = sheet.inductance_mh * 1e-3 / sheet.resistance_ohm};
}

class GainSearch {
 public:
  // A PID has nothing to learn, so its hard cases need no long lead-in.
  explicit GainSearch(const BenchMotor& motor)
      : contender_{motor.settings({{"control.learning", false}})},
        cases_(cases_for(motor, 1)),
        loop_(true_model(motor), bench_scale(contender_.settings), 0.45) {}

  // Pattern search: keep making a move while it helps, and halve it when it does not.
  PidGains best_from(PidGains best, const std::vector<Move>& moves, bool derivative_of_error) {
    constexpr int kRounds = 7;
    const auto admissible = [&](PidGains gains) {
      while (loop_.peak_sensitivity(gains) > control::kMostPeakSensitivity) {
        for (double* gain : {&gains.kp, &gains.ki_per_s, &gains.kd_s}) *gain *= 0.99;
      }
      if (derivative_of_error) gains.accel_ff_s = gains.kd_s;
      return gains;
    };
    best = admissible(best);
    double least = cost(best);
    std::vector<double> strides(moves.size(), 1);
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t i = 0; i < moves.size(); ++i) {
        bool helped = false;
        for (int turned = 0; turned < 2 && !helped; ++turned) {
          PidGains gains = best;
          moves[i](gains, strides[i]);
          gains = admissible(gains);
          const double tried = cost(gains);
          helped = tried < least;
          if (helped) {
            least = tried;
            best = gains;
          }
          strides[i] *= helped ? 1.3 : -0.75;
        }
      }
    }
    return best;
  }

 private:
  double cost(const PidGains& gains) {
    contender_.settings.control.pid = gains;
    std::vector<double> errors;
    for (const Case& trial : cases_) {
      const Score result = score(contender_, trial);
      errors.push_back(result.failed ? 1e9 : result.error_rpm);
    }
    return geometric_mean(errors);
  }

  Contender contender_;
  std::vector<Case> cases_;
  control::PidLoop loop_;
};

Json search(const BenchMotor& motor, const PidGains& tuned) {
  GainSearch search(motor);
  const Move all_gains = [](PidGains& gains, double by) {
    for (double* gain : {&gains.kp, &gains.ki_per_s, &gains.kd_s}) *gain *= std::exp(0.3 * by);
  };
  std::vector<Move> moves{all_gains, scaling(&PidGains::kp, 0.3), scaling(&PidGains::ki_per_s, 0.5),
                          scaling(&PidGains::kd_s, 0.8),
                          scaling(&PidGains::derivative_filter_s, 0.8)};
  PidGains plain = tuned;
  plain.speed_ff = plain.friction_ff = plain.dead_zone_ff = plain.lead_s = plain.full_gain_rpm = 0;
  plain.compensate_age = false;
  plain = search.best_from(plain, moves, true);

  PidGains full = tuned;
  full.full_gain_rpm = std::max(full.full_gain_rpm, 0.03 * motor.sheet.no_load_rpm());
  moves.insert(
      moves.end(),
      {scaling(&PidGains::full_gain_rpm, 0.5), shifting(&PidGains::ki_schedule_power, 0.3, 2),
       scaling(&PidGains::speed_ff, 0.03), scaling(&PidGains::accel_ff_s, 0.15),
       shifting(&PidGains::friction_ff, 0.008, 1), shifting(&PidGains::dead_zone_ff, 0.008, 1),
       shifting(&PidGains::lead_s, 0.001, 0.1)});
  return {{"pid", pid_values(plain)},
          {"feedforward_pid", pid_values(search.best_from(full, moves, false))}};
}

}  // namespace

Baselines searched_baselines(const BenchMotor& motor, const std::filesystem::path& cache) {
  const std::filesystem::path file = cache / (motor.sheet.name + ".json");
  if (!std::filesystem::exists(file)) {
    std::filesystem::create_directories(cache);
    write_file_atomically(file,
                          search(motor, VirtualBench(motor.settings()).autotune().pid).dump(2));
  }
  const Json found = read_json_file(file);
  const Contender untuned{motor.settings()};
  return {varied(untuned, found.at("pid")), varied(untuned, found.at("feedforward_pid"))};
}

}  // namespace motord::bench
