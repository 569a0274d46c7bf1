#include "daemon/service/historian.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/json_text.h"
#include "control/controllers/controller_table.h"
#include "daemon/settings/setting_values.h"

namespace motord {
namespace {

struct NoticeText {
  Notice notice;
  const char* kind;
  const char* code;
  const char* message;
};

constexpr auto kNoticeTexts = std::to_array<NoticeText>({
    {kTimeoutLapsed, "state", "timeout", "timeout_s lapsed, so the motor is idle"},
    {kProfileEnded, "state", "profile_ended", "The profile ended, so the motor is idle"},
    {kPidTookOverFromChatter, "warning", "pid_took_over",
     "The neural controller chattered, so pid took over and its networks were reset"},
    {kPidTookOverFromDivergence, "warning", "pid_took_over",
     "The neural controller diverged, so pid took over and its networks were reset"},
});

}  // namespace

void Historian::take(const Delivery& delivery) {
  const Report& report = delivery.report;
  if (report.run != run_ && report.run != 0) {
    recorder_.begin_run(
        {.controller = std::string(control::controller_kinds()[report.controller].name),
         .settings_json = api::to_text(all_values(settings_.current())),
         .rate_hz = 1 / bench_scale(settings_.current()).period_s});
  }
  if (delivery.dropped_before > 0) recorder_.note_dropped(delivery.dropped_before);
  if (report.run != 0) recorder_.append(report.sample);
  note_events(report);
  if (report.run == 0 && run_ != 0) recorder_.end_run();
  run_ = report.run;
}

void Historian::note_events(const Report& report) {
  for (const NoticeText& text : kNoticeTexts) {
    if ((report.notices & text.notice) != 0)
      recorder_.add_event({text.kind, text.code, text.message});
  }
  if (std::exchange(fault_count_, report.fault_count) != report.fault_count) {
    recorder_.add_event({"fault", std::string(describe(report.fault).code), explain(report.fault)});
  }
  // Once the motor has stopped, the same command again is news.
  if (std::exchange(state_, report.state) == State::kRunning && state_ != State::kRunning)
    last_command_.clear();
}

std::string Historian::explain(Fault fault) const {
  const FaultText& text = describe(fault);
  const std::string detail = fault == Fault::kHardwareIo ? motor_.failure() : "";
  return fmt::format("{} {}{}", text.message, detail.empty() ? "" : "(" + detail + ") ",
                     text.remedy);
}

void Historian::note_command(const api::Call& call, const char* method) {
  constexpr double kBurst = 100;
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> quiet = now - std::exchange(last_command_time_, now);
  command_allowance_ = std::min(command_allowance_ + quiet.count(), kBurst);
  if (command_allowance_ < 1) {
    ++unlogged_commands_;
    last_command_.clear();
    return;
  }
  const std::string who = call.session().who();
  const std::string detail = call.params().empty() ? "" : api::to_text(call.params());
  std::string command = who + method + detail;
  if (command == last_command_) return;
  last_command_ = std::move(command);
  --command_allowance_;
  std::string message = fmt::format("{} {:.500}", method, detail);
  if (unlogged_commands_ > 0) {
    message += fmt::format(" (after {} commands too close together to log)",
                           std::exchange(unlogged_commands_, 0));
  }
  recorder_.add_event({"command", method, std::move(message), who});
}

}  // namespace motord
