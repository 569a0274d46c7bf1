#include "cli/lab/analyze/analysis.h"

#include <fmt/format.h>

#include <Eigen/LU>
#include <nlohmann/json.hpp>
#include <numbers>

#include "api/optional_json.h"
#include "control/analysis/pid_loop.h"
#include "control/controllers/linear/state_feedback.h"
#include "daemon/simulation/virtual_bench.h"

namespace motord::cli {
namespace {

Json poles_json(const Eigen::VectorXcd& poles) {
  Eigen::MatrixXd parts(poles.size(), 2);
  parts << poles.real(), poles.imag();
  return matrix_json(parts);
}

// Rounded for reading, with a pole as its real and imaginary parts.
std::string short_text(const Json& value) {
  if (value.is_array()) {
    std::vector<std::string> items;
    for (const Json& item : value) items.push_back(short_text(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  if (value.is_null()) return "none";
  return value.is_number()   ? fmt::format("{:.4g}", value.get<double>() + 0.0)
         : value.is_string() ? value.get<std::string>()
                             : value.dump();
}

class Analysis {
 public:
  Analysis(BenchModel bench, Json& result)
      : bench_(std::move(bench)),
        scale_(bench_scale(bench_.settings)),
        physical_(bench_.saved.physical_as_motor()),
        result_(result) {}

  void describe_motor() {
    // In rpm, and with the current as the duty that drives it.
    control::StateSpace<2> system = control::state_space_of(control::to_motor_model(physical_, 1));
    const control::StateSpace<2> discrete = control::discretised(system, scale_.period_s);
    const double lag_s = std::max(physical_.lag_s, 1e-5);
    section("motor", "Motor, from duty to rpm");
    put("transfer_function",
        fmt::format("{:.4g} exp(-{:.3g} s) / (({:.4g} s + 1)({:.4g} s + 1))", physical_.gain,
                    physical_.delay_s, physical_.time_constant_s, physical_.lag_s));
    put("numerator", {physical_.gain});
    put("denominator", {physical_.time_constant_s * physical_.lag_s,
                        physical_.time_constant_s + physical_.lag_s, 1});
    put("delay_s", physical_.delay_s);
    put("poles_rad_s", poles_json(Eigen::Vector2cd(-1 / physical_.time_constant_s, -1 / lag_s)
                                      .head(physical_.lag_s > 0 ? 2 : 1)));
    put("states", "speed in rpm, and current as a share of stall");
    put("a", matrix_json(system.a));
    put("b", matrix_json(system.b));
    put("c", matrix_json(Eigen::RowVector2d(1, 0)));
    put("period_s", scale_.period_s);
    put("discrete_a", matrix_json(discrete.a));
    put("discrete_b", matrix_json(discrete.b));
    put("controllable", control::controllability_matrix(discrete).fullPivLu().isInvertible());
    put("observable",
        control::controllability_matrix(control::dual_of(discrete)).fullPivLu().isInvertible());
    const control::Bode bode = bode_over_range([&](double rad_s) {
      return control::motor_response(control::to_motor_model(physical_, 1), rad_s) * delay(rad_s);
    });
    add_bode(motor_bode_, "model", bode, kReferenceStyle);
  }

  void describe_rtnn(const control::RtnnModel& model) {
    const auto& weights = model.weights;
    const control::StateSpace<4> system{weights.j.asDiagonal(), weights.b.col(0)};
    // With a diagonal J the test is exact, where a rank would drown in rounding.
    bool distinct = true;
    for (int i = 0; i < 4; ++i)
      distinct = distinct && ((weights.j.array() - weights.j(i)).abs() < 1e-12).count() == 1;
    section("rtnn", "RTNN");
    put("poles", matrix_json(weights.j.transpose())[0]);
    put("period_s", model.period_s);
    put("stability_margin", 1 - weights.j.cwiseAbs().maxCoeff());
    put("controllable", distinct && (system.b.array() != 0).all());
    put("observable", distinct && (weights.c.array() != 0).all());
  }

  void describe_controllers(double rpm) {
    const control::MotorModel motor = control::to_motor_model(physical_, scale_.no_load_rpm);
    const control::ControlConfig& config = bench_.settings.control;
    const control::PidLoop pid(motor, scale_, rpm / scale_.no_load_rpm);
    section("pid", fmt::format("pid at {:g} rpm", rpm));
    describe_loop("pid", rpm,
                  [&](double rad_s) { return pid.open_loop(config.pid, rad_s) * delay(rad_s); });

    const auto gains =
        control::design_state_feedback(config.state_feedback, bench_.designed_for, scale_.period_s);
    const control::Response law = control::state_feedback_response(
        config.state_feedback, bench_.designed_for, scale_.period_s);
    section("state-feedback", "state-feedback");
    put("poles_rad_s", poles_json(gains.poles_rad_s));
    put("gains", matrix_json(gains.state)[0]);
    put("observer_gains", matrix_json(gains.observer.transpose())[0]);
    describe_loop("state-feedback", rpm, [&](double rad_s) {
      return law(rad_s) * control::motor_response(motor, rad_s) *
             control::mean_response(scale_.period_s, rad_s) * delay(rad_s);
    });
  }

  void describe_sweep(const control::Bode& measured) {
    result_["measured"] = {{"rad_s", measured.rad_s},
                           {"gain_db", measured.gain_db},
                           {"phase_deg", measured.phase_deg}};
    ReportPage::Rows& rows = report_.add_table({"Measured at", "gain", "phase"});
    for (std::size_t i = 0; i < measured.rad_s.size(); i += 4) {
      rows.push_back({fmt::format("{:.3g} rad/s", measured.rad_s[i]),
                      fmt::format("{:.1f} dB", measured.gain_db[i]),
                      fmt::format("{:.0f}°", measured.phase_deg[i])});
    }
    add_bode(motor_bode_, "measured", measured, {1});
  }

  [[nodiscard]] ReportPage page() const {
    ReportPage page = report_;
    page.figures = {motor_bode_, loop_bode_, {"Time", "s", {step_}}};
    return page;
  }

 private:
  void section(const char* key, const std::string& title) {
    section_ = key;
    report_.add_table({title});
  }
  void put(const char* key, const Json& value) {
    result_[section_][key] = value;
    report_.tables.back().rows.push_back({fmt::format("  {}", key), short_text(value)});
  }
  [[nodiscard]] std::complex<double> delay(double rad_s) const {
    return std::polar(1.0, -rad_s * physical_.delay_s);
  }
  [[nodiscard]] control::Bode bode_over_range(const control::Response& response) const {
    return control::bode_of(response, 0.01 / physical_.time_constant_s,
                            std::numbers::pi / std::max(scale_.period_s, physical_.delay_s / 3),
                            790);
  }
  static void add_bode(Figure& figure, const char* name, const control::Bode& bode,
                       TraceStyle style) {
    figure.charts[0].add(name, bode.rad_s, bode.gain_db, style);
    figure.charts[1].add(name, bode.rad_s, bode.phase_deg, style);
  }

  void describe_loop(const char* controller, double rpm, const control::Response& loop) {
    const control::Bode bode = bode_over_range(loop);
    const control::Margins margins = control::margins_of(bode);
    put("gain_margin_db", json_or_null(margins.gain_margin_db));
    put("phase_margin_deg", json_or_null(margins.phase_margin_deg));
    put("crossover_rad_s", json_or_null(margins.crossover_rad_s));
    const bool stable =
        margins.phase_margin_deg.value_or(1) > 0 && margins.gain_margin_db.value_or(1) > 0;
    put("stable", stable);
    // An unstable loop has none of the rest.
    const auto if_stable = [&](double value) { return stable ? Json(value) : Json(); };
    put("peak_sensitivity", if_stable(margins.peak_sensitivity));
    // Of feedback alone. An integrator leaves none after a step, and a lag behind a ramp.
    constexpr double kSlowRadS = 1e-4;
    const bool integrates = std::abs(loop(kSlowRadS)) > 1.5 * std::abs(loop(2 * kSlowRadS));
    const double left = 1 / std::abs(1.0 + loop(kSlowRadS));
    put("steady_state_error_percent", if_stable(integrates ? 0 : 100 * left));
    put("ramp_lag_s", integrates ? if_stable(left / kSlowRadS) : Json());
    add_bode(loop_bode_, controller, bode, {controller_colour(controller)});
    plot_step(controller, rpm);
  }

  // The daemon's own tick on the model, for a step that the reference does not soften.
  void plot_step(const char* controller, double rpm) {
    Settings settings = bench_.settings;
    settings.controller = controller;
    settings.max_accel_rpm_s = 1e9;
    settings.bandwidth_rad_s = 1e4;
    settings.control.pid.accel_ff_s = settings.control.pid.lead_s = 0;
    VirtualBench bench(settings,
                       [&](double step_s) { return bench_.saved.start_as_motor(step_s); });
    bench.apply(command::SetTuning{{.model = bench_.designed_for}});
    const double duration_s = std::clamp(6 * physical_.time_constant_s, 0.3, 30.0);
    bench.apply(command::Hold{.demand = {.level = 0.95 * rpm}});
    bench.run_for(5 * duration_s);
    bench.apply(command::Hold{.demand = {.level = rpm}});
    std::vector<double> speeds;
    bench.run_for(duration_s,
                  [&](const Report&) { speeds.push_back(bench.true_rpm().value_or(0)); });
    step_.add(controller, scale_.period_s, speeds, {controller_colour(controller)});
  }

  BenchModel bench_;
  control::BenchScale scale_;
  control::PhysicalModel physical_;
  Json& result_;
  std::string section_;
  ReportPage report_{"Analysis"};
  Figure motor_bode_{"Frequency",
                     "rad/s",
                     {{"The motor's gain, from duty to rpm", "dB"}, {"The motor's phase", "°"}},
                     true};
  Figure loop_bode_{
      "Frequency", "rad/s", {{"The loops' gain", "dB"}, {"The loops' phase", "°"}}, true};
  Chart step_{"A step of the setpoint", "rpm"};
};

}  // namespace

ReportPage analyze_bench(const BenchModel& bench, double rpm,
                         const std::optional<control::Bode>& measured, Json& result) {
  Analysis analysis(bench, result);
  analysis.describe_motor();
  if (const auto* rtnn = std::get_if<control::RtnnModel>(&bench.saved.model))
    analysis.describe_rtnn(*rtnn);
  analysis.describe_controllers(rpm);
  if (measured) analysis.describe_sweep(*measured);
  return analysis.page();
}

}  // namespace motord::cli
