#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "cli/commands/commands.h"
#include "cli/output/terminal.h"
#include "cli/simulation.h"
#include "daemon/log/csv.h"
#include "daemon/log/fixed_point.h"

namespace motord::cli {
namespace {

struct SimulateOptions {
  std::string scenario_file;
  std::optional<std::string> controller;
  std::optional<std::string> csv_file;
  SimulationOptions simulation;
};

// The log's columns and, on the built-in motor, the true speed.
class TickCsv {
 public:
  explicit TickCsv(std::string path) : path_(std::move(path)) {}

  void add(const Sample& sample, std::optional<double> true_rpm) {
    constexpr std::size_t kBlockBytes = 1U << 16U;
    if (sample.tick == 0) {
      text_ = csv_header();
      if (true_rpm) text_.insert(text_.size() - 1, ",true_rpm");
    }
    append_csv_row(text_, sample);
    if (true_rpm) {
      text_.back() = ',';
      std::array<char, kMaxFixedChars> digits{};
      text_.append(digits.data(), write_fixed(digits.data(), to_fixed(*true_rpm, 5), 5)) += '\n';
    }
    if (sample.tick == 0 || text_.size() > kBlockBytes) flush();
  }

  void flush() {
    if (path_ == "-") {
      write_output(text_);
    } else {
      // Not before there is something to write, so that bad input costs no earlier result.
      if (!file_.is_open()) file_.open(path_, std::ios::binary);
      if (!(file_ << text_ << std::flush))
        throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
    }
    text_.clear();
  }

 private:
  std::string path_;
  std::ofstream file_;
  std::string text_;
};

ExitStatus simulate_file(const Invocation& invocation, const SimulateOptions& options) {
  check_outputs(options.scenario_file, {options.csv_file});
  const Settings settings = options.simulation.settings(options.controller);
  const Scenario scenario = read_scenario(options.scenario_file, settings);
  std::optional<TickCsv> csv;
  if (options.csv_file) csv.emplace(*options.csv_file);
  const SimulationResult result =
      simulate(options.simulation, settings, scenario,
               [&](const Sample& sample, std::optional<double> true_rpm) {
                 if (csv) csv->add(sample, true_rpm);
               });
  if (csv) csv->flush();
  if (options.csv_file != "-") invocation.report(result.json(), figures_table({result.tracking}));
  return result.explain();
}

}  // namespace

void add_simulate_command(Command& root) {
  const auto options = std::make_shared<SimulateOptions>();
  Command command = root.add("simulate", "Run a scenario in virtual time; needs no daemon");
  command.take("SCENARIO", &options->scenario_file, "The scenario, as JSON")
      .take("--controller NAME", &options->controller, "By default control.controller")
      .take("--csv FILE", &options->csv_file, "Write every tick here; - is standard output");
  options->simulation.declare(command);
  command
      .example(
          "motorctl simulate step.json --controller rtnn --set sim.inertia_scale=5 --csv run.csv")
      .runs([options](Invocation& invocation) { return simulate_file(invocation, *options); });
}

}  // namespace motord::cli
