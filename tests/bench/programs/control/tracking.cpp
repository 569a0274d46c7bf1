#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "cli/parallel.h"
#include "tests/bench/programs/control/baselines.h"
#include "tests/bench/programs/control/sections.h"

namespace motord::bench {
namespace {

// One motor in one case, under every contender.
struct Row {
  const BenchMotor* motor = nullptr;
  std::string name;
  bool hard = false;
  std::map<std::string, Score> scores;
};
using Filter = std::function<bool(const Row&)>;

const std::vector<std::pair<std::string, Json>>& ablations() {
  static const std::vector<std::pair<std::string, Json>> all{
      {"Frozen after autotune", {{"control.learning", false}}},
      {"No speed neurons", {{"rtnn.speed_neurons", false}}},
      {"No angle neurons", {{"rtnn.angle_neurons", false}}},
      {"No ripple neurons", {{"rtnn.ripple_neurons", false}}},
      {"No edge spacing", {{"encoder.learn_spacing", false}}},
      {"`rtnn-bp`", {{"control.controller", "rtnn-bp"}, {"safety.pid_takes_over", false}}}};
  return all;
}

std::vector<Row> rows_of(const BenchMotor& motor, const TrackingOptions& options) {
  const Contender tuned = autotuned(motor);
  const Contender rtnn = varied(tuned, {{"control.controller", "rtnn"}});
  const Baselines baselines = searched_baselines(motor, options.cache);
  std::map<std::string, Contender> contenders{
      {"rtnn", rtnn}, {"tuned", tuned}, {"pid", baselines.pid}, {"ff", baselines.feedforward_pid}};
  for (const auto& [name, values] : ablations()) {
    if (options.with_ablations || name == ablations()[0].first)
      contenders[name] = varied(rtnn, values);
  }
  std::vector<Row> rows;
  for (const Case& trial : cases_for(motor)) {
    Row& row = rows.emplace_back(Row{&motor, trial.name, trial.hard});
    for (const auto& [name, contender] : contenders) row.scores[name] = score(contender, trial);
  }
  return rows;
}

class Results {
 public:
  explicit Results(std::vector<Row> rows) : rows_(std::move(rows)) {}

  // The geometric mean and, in brackets, the worst case. No `over` gives the figure itself.
  [[nodiscard]] std::string ratio(const Filter& filter, const std::string& of,
                                  const std::string& over,
                                  double Score::* figure = &Score::error_rpm) const {
    std::vector<double> ratios;
    int failures = 0;
    for (const Row& row : rows_) {
      if (!filter(row)) continue;
      ratios.push_back(row.scores.at(of).*figure /
                       (over.empty() ? 1 : row.scores.at(over).*figure));
      failures += row.scores.at(of).failed ? 1 : 0;
    }
    if (ratios.empty()) return "-";
    return fmt::format("{:.2f} ({:.2f}){}", geometric_mean(ratios), std::ranges::max(ratios),
                       failures > 0 ? fmt::format(", {} tripped", failures) : "");
  }

  void print_targets() const {
    fmt::print("| | Target | All motors | Held out |\n|---|---|---|---|\n");
    const auto line = [&](const char* what, const char* target, std::optional<bool> hard,
                          const std::string& of, const std::string& over,
                          double Score::* figure = &Score::error_rpm) {
      const auto in_group = [&](const Row& row) { return hard.value_or(row.hard) == row.hard; };
      fmt::print("| {} | {} | {} | {} |\n", what, target, ratio(in_group, of, over, figure),
                 ratio([&](const Row& row) { return in_group(row) && row.motor->held_out; }, of,
                       over, figure));
    };
    line("Ordinary cases: `rtnn` over PID", "0.25 (1.1)", false, "rtnn", "pid");
    line("Ordinary cases: `rtnn` over feedforward PID", "1.0", false, "rtnn", "ff");
    line("Hard cases: `rtnn` over feedforward PID", "0.5 (1.1)", true, "rtnn", "ff");
    line("Hard cases: learning over frozen", "0.5", true, "rtnn", ablations()[0].first);
    line("Effort: `rtnn` over feedforward PID", "1.0", {}, "rtnn", "ff", &Score::effort_per_s);
    line("Ordinary cases: autotuned `pid` over feedforward PID", "1.25", false, "tuned", "ff");
    line("`speed_rpm` over the better edge estimate, under `rtnn`", "0.5", {}, "rtnn", "",
         &Score::estimate_ratio);
    line("The same under `pid`", "0.5", {}, "tuned", "", &Score::estimate_ratio);
  }

  void print_cases() const {
    fmt::print(
        "\n| Case | Over PID | Over feedforward PID | Over frozen | Effort over feedforward PID "
        "|\n|---|---|---|---|---|\n");
    for (const Row& first : rows_) {
      if (first.motor != rows_[0].motor) break;
      const Filter same = [&](const Row& row) { return row.name == first.name; };
      fmt::print("| {} | {} | {} | {} | {} |\n", first.name, ratio(same, "rtnn", "pid"),
                 ratio(same, "rtnn", "ff"), ratio(same, "rtnn", ablations()[0].first),
                 ratio(same, "rtnn", "ff", &Score::effort_per_s));
    }
  }

  void print_groups(const std::string& label, const std::string& of,
                    const BenchMotor* motor = nullptr) const {
    const auto group = [&](bool hard) {
      return ratio(
          [&](const Row& row) {
            return row.hard == hard && (motor == nullptr || row.motor == motor);
          },
          of, "ff");
    };
    const auto alone = [&](const char* name) {
      return ratio(
          [&](const Row& row) {
            return row.name == name && (motor == nullptr || row.motor == motor);
          },
          of, "ff");
    };
    fmt::print("| {} | {} | {} | {} | {} |\n", label, group(false), group(true), alone("crawl"),
               alone("fan"));
  }

 private:
  std::vector<Row> rows_;
};

}  // namespace

void report_tracking(const TrackingOptions& options) {
  std::vector<const BenchMotor*> motors;
  for (const BenchMotor& motor : bench_motors()) {
    if (options.with_held_out || !motor.held_out) motors.push_back(&motor);
  }
  std::vector<Row> rows;
  for (const auto& some :
       in_parallel(motors.size(), [&](std::size_t i) { return rows_of(*motors[i], options); })) {
    rows.insert(rows.end(), some.begin(), some.end());
  }
  const Results results(std::move(rows));
  results.print_targets();
  results.print_cases();

  fmt::print(
      "\n| Motor, over feedforward PID | Ordinary | Hard | Crawl alone | Fan alone "
      "|\n|---|---|---|---|---|\n");
  for (const BenchMotor* motor : motors)
    results.print_groups(motor->sheet.name + (motor->held_out ? " (held out)" : ""), "rtnn", motor);
  if (!options.with_ablations) return;
  fmt::print(
      "\n| Variant, over feedforward PID | Ordinary | Hard | Crawl alone | Fan alone "
      "|\n|---|---|---|---|---|\n");
  results.print_groups("`rtnn`", "rtnn");
  for (const auto& ablation : ablations()) results.print_groups(ablation.first, ablation.first);
}

}  // namespace motord::bench
