#include "daemon/tuning/tuning_service.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "daemon/tuning/autotune_outcome.h"
#include "daemon/tuning/tuning_document.h"

namespace motord {
namespace {

constexpr const char* kTuningFile = "tuning.json";

}  // namespace

TuningService::TuningService(const MethodContext& context, const control::StepRecording& recording)
    : context_(context), recording_(recording) {
  load();
  context.channel.listen([this](const Delivery& delivery) { watch(delivery.report); });
  // A long run should not lose all that it has learned to a power cut.
  context.loop.every(std::chrono::minutes(5), [this] { store_if_changed(); });
}

void TuningService::load() {
  const auto unusable = context_.state_folder.load(kTuningFile, [&](const Json& document) {
    const ParsedTuning stored = parse_tuning(document, context_.settings.current());
    if (stored.gains)
      context_.settings.restore_tuned(*stored.gains, document.value("file_pid", Json::object()));
    context_.channel.send(
        {.command = command::Configure{live_config(context_.settings.current())}});
    context_.channel.send({.command = command::SetTuning{stored.tuning}});
    autotuned_ = stored.tuning.model.has_value();
  });
  if (unusable) context_.recorder.add_event({"warning", "tuning_set_aside", *unusable});
}

void TuningService::watch(const Report& report) {
  const AutotuneProgress before = std::exchange(seen_, report.autotune);
  const bool new_autotune = seen_.number != before.number;
  if (new_autotune) {
    design_.reset();
    refusal_.clear();
  }
  if (seen_.phase == AutotunePhase::kDesign && before.phase != seen_.phase)
    design_on_worker(seen_.number);
  if (!seen_.under_way() && (before.under_way() || new_autotune)) conclude(report);

  // The identifier learns under the PID too, but that alone is not worth a file.
  const bool learning =
      report.sample.learning != 0 ||
      (autotuned_ && report.sample.closed_loop != 0 && context_.settings.current().learning);
  unsaved_ = unsaved_ || (learning && report.state == State::kRunning);
  if (std::exchange(run_, report.run) != 0 && report.run == 0)
    context_.loop.post([this] { store_if_changed(); });
}

void TuningService::design_on_worker(std::int64_t number) {
  // An order still on its way might start another autotune, which would overwrite the recording.
  if (context_.channel.has_unapplied_autotune()) return;
  context_.worker.submit(
      [this, number, recording = recording_, scale = bench_scale(context_.settings.current())] {
        std::optional<control::Design> design;
        std::string refusal;
        try {
          design = control::design_from(recording, scale);
        } catch (const std::exception& error) {
          refusal = error.what();
        }
        context_.loop.post([this, number, design, refusal] {
          context_.channel.drain();
          if (seen_.number != number || seen_.phase != AutotunePhase::kDesign) return;
          design_ = design;
          refusal_ = refusal;
          context_.channel.send({.command = command::TryDesign{design}});
        });
      });
}

void TuningService::conclude(const Report& report) {
  if (seen_.outcome != AutotuneOutcome::kPassed || !design_) {
    if (refusal_.empty()) refusal_ = autotune_refusal(report);
    context_.recorder.add_event(
        {"warning", "autotune_failed", "The earlier tuning stays: " + refusal_});
    return;
  }
  design_ =
      control::with_softer_pid(*design_, seen_.pid_share, bench_scale(context_.settings.current()));
  adopt_gains(pid_values(design_->pid));
  autotuned_ = unsaved_ = true;
  context_.loop.post([this] { store_if_changed(); });
  context_.recorder.add_event(
      {"state", "autotune_done",
       fmt::format("The model fits {:.1f}%, with a time constant of {:.3g} s", design_->fit_percent,
                   design_->model.time_constant_s())});
}

void TuningService::adopt_gains(const Json& gains) {
  if (context_.settings.set_tuned(gains)) {
    context_.worker.submit([this, document = context_.settings.saved_document()] {
      write_or_warn(kSavedSettingsFile, document);
    });
  }
  context_.channel.send({.command = command::Configure{live_config(context_.settings.current())}});
}

Json TuningService::autotune_status() const {
  if (seen_.number == 0) return nullptr;
  constexpr std::array kPhases{"", "steps", "fitting", "trial"};
  Json status{{"number", seen_.number}, {"progress", std::round(seen_.share * 1000) / 1000}};
  if (seen_.under_way()) {
    status["state"] = kPhases[static_cast<std::size_t>(seen_.phase)];
  } else if (refusal_.empty() && design_) {
    status.update({{"state", "done"}, {"result", design_json(*design_)}});
  } else {
    status.update({{"state", "failed"}, {"reason", refusal_}});
  }
  return status;
}

void TuningService::fetch(std::function<void(const control::Tuning&)> use) const {
  const auto tuning = std::make_shared<control::Tuning>();
  context_.channel.send({.command = command::GetTuning{tuning}});
  context_.channel.when_settled([tuning, use = std::move(use)](bool settled) {
    if (settled) use(*tuning);
  });
}

void TuningService::replace(const control::Tuning& tuning, const std::optional<Json>& gains) {
  context_.channel.send({.command = command::SetTuning{tuning}});
  if (gains) adopt_gains(*gains);
  autotuned_ = tuning.model.has_value();
  store(tuning);
}

void TuningService::store_if_changed() {
  // During an autotune, the tuning in force is not yet accepted.
  if (!unsaved_ || seen_.under_way()) return;
  fetch([this, number = seen_.number](const control::Tuning& tuning) {
    if (seen_.number == number) store(tuning);
  });
}

void TuningService::store(const control::Tuning& tuning) {
  unsaved_ = false;
  Json document = tuning_document(tuning, context_.settings.current());
  // Gains that someone has changed since are theirs to save.
  document["pid"] = context_.settings.tuned();
  document["file_pid"] = context_.settings.file_values_of(document["pid"]);
  context_.worker.submit(
      [this, document = std::move(document)] { write_or_warn(kTuningFile, document); });
}

void TuningService::require_stored() const {
  if (!write_error_.empty())
    throw std::runtime_error("the tuning is in force, but was not stored: " + write_error_);
}

void TuningService::write_or_warn(const char* name, const Json& document) {
  write_error_.clear();
  try {
    context_.state_folder.store(name, document);
  } catch (const std::exception& error) {
    context_.recorder.add_event({"warning", "tuning_not_saved", error.what()});
    write_error_ = error.what();
    context_.loop.post([this] { unsaved_ = true; });
  }
}

}  // namespace motord
