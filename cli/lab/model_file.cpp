#include "cli/lab/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "api/error.h"
#include "api/schema.h"
#include "cli/output/terminal.h"
#include "control/identification/physical_fit.h"
#include "daemon/files/files.h"

namespace motord::cli {
namespace {

using control::Emulator;
using control::PhysicalModel;
using control::RtnnModel;

// No range for each weight bounds what they give together, and every edge has to be simulated.
constexpr double kRunawayFactor = 1000;

double number_of(const Json& object, const char* name, double min, double max) {
  api::check_value({.name = name, .min = min, .max = max}, object.value(name, Json()));
  return object.at(name);
}

// `rows` may be zero for any number of them.
Eigen::MatrixXd matrix_of(const Json& json, Eigen::Index rows, Eigen::Index columns) {
  const auto cells = json.get<std::vector<std::vector<double>>>();
  if (cells.empty() || (rows > 0 && std::ssize(cells) != rows))
    throw api::BadInput("a matrix has the wrong number of rows");
  Eigen::MatrixXd matrix(std::ssize(cells), columns);
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    if (std::ssize(cells[row]) != columns)
      throw api::BadInput("a matrix has the wrong number of columns");
    matrix.row(row) = Eigen::Map<const Eigen::RowVectorXd>(cells[row].data(), columns);
  }
  return matrix;
}

template <class Model>
Json scales_json(const Model& model) {
  return {{"delay_s", model.delay_s},
          {"input_scale", model.input_scale},
          {"speed_scale", model.speed_scale}};
}

template <class Model>
Model with_scales(const Json& json) {
  Model model;
  model.delay_s = number_of(json, "delay_s", 0, 1e3);
  model.input_scale = number_of(json, "input_scale", 1e-100, 1e101);
  model.speed_scale = number_of(json, "speed_scale", 1e-100, 1e101);
  return model;
}

Json rtnn_json(const RtnnModel& model) {
  Json json = scales_json(model);
  json.update({{"period_s", model.period_s},
               {"j", matrix_json(model.weights.j)},
               {"b", matrix_json(model.weights.b)},
               {"c", matrix_json(model.weights.c)}});
  return json;
}

RtnnModel rtnn_of(const Json& json) {
  auto model = with_scales<RtnnModel>(json);
  model.period_s = number_of(json, "period_s", 1e-9, 1e6);
  model.weights = {matrix_of(json.at("j"), 4, 1), matrix_of(json.at("b"), 4, 2),
                   matrix_of(json.at("c"), 1, 4)};
  if (model.weights.j.minCoeff() < 0 || model.weights.j.maxCoeff() >= 1)
    throw api::BadInput("each of j must be from 0 to below 1");
  return model;
}

Json emulator_json(const Emulator& model) {
  Json json = scales_json(model);
  json["stride_s"] = model.stride_s;
  if (const auto* rbf = std::get_if<control::Rbf>(&model.network)) {
    json.update({{"centres", matrix_json(rbf->centres.transpose())},
                 {"weights", matrix_json(rbf->weights)},
                 {"width", rbf->width}});
    return json;
  }
  for (const auto& layer : std::get<control::Perceptron>(model.network).layers) {
    json["layers"].push_back(
        {{"weights", matrix_json(layer.weights)},
         {"activation", activation_names()[static_cast<std::size_t>(layer.activation)]}});
  }
  return json;
}

Emulator emulator_of(const Json& json) {
  auto model = with_scales<Emulator>(json);
  model.stride_s = number_of(json, "stride_s", 1e-9, 1e3);
  if (json.contains("centres")) {
    const Eigen::MatrixXd centres = matrix_of(json.at("centres"), 0, Emulator::kInputs);
    model.network =
        control::Rbf{centres.transpose(), matrix_of(json.at("weights"), centres.rows(), 1),
                     number_of(json, "width", 1e-6, 1e6)};
    return model;
  }
  std::vector<control::Perceptron::Layer> layers;
  Eigen::Index inputs = Emulator::kInputs;
  for (const Json& layer : json.at("layers")) {
    layers.push_back(
        {matrix_of(layer.at("weights"), 0, inputs + 1), activation_named(layer.at("activation"))});
    inputs = layers.back().weights.rows();
  }
  if (inputs != 1) throw api::BadInput("the last layer must have one neuron");
  model.network = control::Perceptron(std::move(layers));
  return model;
}

SavedModel model_of(const Json& json) {
  if (json.at("format") != SavedModel::kFormat)
    throw api::BadInput("it is from a later release of motord");
  const Json& numbers = json.at("physical");
  PhysicalModel physical{
      number_of(numbers, "gain", -1e200, 1e200),   number_of(numbers, "time_constant_s", 1e-9, 1e9),
      number_of(numbers, "lag_s", 0, 1e9),         number_of(numbers, "delay_s", 0, 1e3),
      number_of(numbers, "offset", -1e200, 1e200), number_of(numbers, "friction", 0, 1e200),
      number_of(numbers, "dead_zone", 0, 1e200)};
  if (!numbers.value("saturation", Json()).is_null())
    physical.saturation = number_of(numbers, "saturation", 0, 1e200);
  SavedModel saved{physical, physical, number_of(json, "full_input", 1e-100, 1e100),
                   number_of(json, "rpm_per_unit", 1e-100, 1e100)};
  if (json.contains("rtnn")) saved.model = rtnn_of(json.at("rtnn"));
  if (json.contains("emulator")) saved.model = emulator_of(json.at("emulator"));
  if (!(saved.no_load_rpm() > 0)) throw api::BadInput("its motor does not turn at full_input");
  if (saved.no_load_rpm() > 1e300) throw api::BadInput("its speed at full_input is too large");
  return saved;
}

}  // namespace

const std::vector<std::string>& activation_names() {
  static const std::vector<std::string> names{"identity", "step", "saturation",
                                              "sigmoid",  "tanh", "gaussian"};
  return names;
}

control::Activation activation_named(const Json& name) {
  api::check_value(
      {.name = "activation", .type = api::Type::kString, .choices = activation_names()}, name);
  return static_cast<control::Activation>(
      std::ranges::find(activation_names(), name.get<std::string>()) - activation_names().begin());
}

control::Stepper SavedModel::start(double step_s, double speed) const {
  if (const auto* rtnn = std::get_if<RtnnModel>(&model)) return rtnn->start(step_s, speed);
  if (const auto* emulator = std::get_if<Emulator>(&model)) return emulator->start(step_s, speed);
  return control::PhysicalRun(physical, step_s, speed);
}

// A motor whose recording counted backwards is turned round.
control::Stepper SavedModel::start_as_motor(double step_s) const {
  return
      [step = start(step_s, 0), in = full_input, out = std::copysign(rpm_per_unit, physical.gain),
       most_rpm = kRunawayFactor * std::abs(no_load_rpm())](double duty) {
        const double rpm = out * step(in * duty);
        if (std::abs(rpm) <= most_rpm) return rpm;
        throw api::BadInput(
            fmt::format("the model runs away: its speed of {:.3g} rpm is not within {} times its "
                        "no-load speed; identify the motor again",
                        rpm, kRunawayFactor));
      };
}

PhysicalModel SavedModel::physical_as_motor() const {
  PhysicalModel motor = physical;
  motor.gain = std::abs(physical.gain) * full_input * rpm_per_unit;
  motor.offset *= std::copysign(rpm_per_unit, physical.gain);
  motor.friction *= rpm_per_unit;
  motor.dead_zone /= full_input;
  motor.saturation /= full_input;
  return motor;
}

double SavedModel::no_load_rpm() const {
  const PhysicalModel motor = physical_as_motor();
  return motor.gain * (std::min(motor.saturation, 1.0) - motor.dead_zone) + motor.offset -
         motor.friction;
}

Json physical_json(const PhysicalModel& model) {
  Json json;
  for (const auto& [name, member] : control::kPhysicalParameters)
    json[std::string(name)] = model.*member;
  return json;
}

Json matrix_json(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise())
    rows.push_back(std::vector<double>(row.begin(), row.end()));
  return rows;
}

void write_model(const std::string& path, const SavedModel& saved) {
  Json json{{"format", SavedModel::kFormat},
            {"physical", physical_json(saved.physical)},
            {"full_input", saved.full_input},
            {"rpm_per_unit", saved.rpm_per_unit}};
  if (const auto* rtnn = std::get_if<RtnnModel>(&saved.model)) json["rtnn"] = rtnn_json(*rtnn);
  if (const auto* emulator = std::get_if<Emulator>(&saved.model))
    json["emulator"] = emulator_json(*emulator);
  write_output_file(path, json.dump(2) + "\n");
}

SavedModel read_model(const std::string& path) {
  const Json json = read_json_file(path);
  try {
    return model_of(json);
  } catch (const std::exception& error) {
    throw api::BadInput(fmt::format(
        "{} is not a model as `motorctl identify --save` writes one: {}", path, error.what()));
  }
}

}  // namespace motord::cli
