#include "daemon/telemetry/telemetry.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "daemon/log/fixed_point.h"

namespace motord {
namespace {

// Two columns come before those of kColumns.
constexpr std::size_t kUptimeColumn = 0;
constexpr std::size_t kTickColumn = 1;
constexpr std::size_t kFirstSampleColumn = 2;

std::vector<logs::StoredColumn> telemetry_columns(const Json& names) {
  std::vector<logs::StoredColumn> all{{"uptime_s", 6, kUptimeColumn}, {"tick", 0, kTickColumn}};
  for (const Column& column : kColumns) {
    all.push_back({std::string(column.name), column.decimals, all.size()});
  }
  if (names.empty()) all.erase(all.begin() + kTickColumn);
  return logs::select_columns(all, names);
}

}  // namespace

Json Telemetry::subscribe(std::shared_ptr<api::Session> session, const Json& params) {
  auto columns = telemetry_columns(params.value("columns", Json::array()));
  const double loop_hz = 1 / period_s_;
  const std::int64_t periods_per_row =
      std::max(std::llround(loop_hz / params.value("rate_hz", loop_hz)), 1LL);
  Json result = {{"rate_hz", loop_hz / static_cast<double>(periods_per_row)}};
  for (const logs::StoredColumn& column : columns) result["columns"].push_back(column.name);

  unsubscribe(*session);
  Stream& stream = streams_[result.dump()];
  send_batch(stream);  // What came earlier is not for the newcomer.
  stream.columns = std::move(columns);
  stream.periods_per_row = periods_per_row;
  stream.subscribers.push_back({std::move(session)});
  return result;
}

bool Telemetry::unsubscribe(const api::Session& session) {
  std::size_t removed = 0;
  for (auto& [key, stream] : streams_) {
    removed += std::erase_if(stream.subscribers,
                             [&](const Subscriber& one) { return one.session.get() == &session; });
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.subscribers.empty(); });
  return removed > 0;
}

void Telemetry::take(const Delivery& delivery, std::optional<std::int64_t> run) {
  const Report& report = delivery.report;
  if (run != run_ || report.state != state_) send_batches();
  run_ = run;
  state_ = report.state;

  const std::int64_t deadline_ns = delivery.time_ns - std::llround(report.sample.late_us * 1e3);
  if (!first_deadline_ns_) first_deadline_ns_ = deadline_ns;
  const auto uptime_ns = static_cast<double>(deadline_ns - *first_deadline_ns_);
  const std::int64_t previous = std::exchange(period_, std::llround(uptime_ns * 1e-9 / period_s_));
  // Periods that the loop did not miss, yet never came here, found its queue full.
  const std::int64_t missed =
      report.missed_ticks - std::exchange(missed_ticks_, report.missed_ticks);
  const std::int64_t lost = period_ - previous - 1 - missed;

  for (auto& [key, stream] : streams_) {
    // A row is the first tick of its stretch of periods, so a missed period rarely costs one.
    const auto stretch = [size = stream.periods_per_row](std::int64_t period) {
      return (period + size) / size;
    };
    const std::int64_t rows_due = stretch(period_) - stretch(previous);
    if (rows_due == 0) continue;
    if (const std::int64_t rows_lost = std::min(lost, rows_due - 1); rows_lost > 0) {
      send_batch(stream);  // So that a gap always lies between batches.
      for (Subscriber& subscriber : stream.subscribers) subscriber.dropped += rows_lost;
    }
    add_row(stream, report.sample);
    if (stream.row_count == kMaxBatchRows) send_batch(stream);
  }
}

void Telemetry::send_batches() {
  for (auto& [key, stream] : streams_) {
    std::erase_if(stream.subscribers,
                  [](const Subscriber& one) { return !one.session->is_open(); });
    send_batch(stream);
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.subscribers.empty(); });
}

void Telemetry::add_row(Stream& stream, const Sample& sample) const {
  const auto value_in = [&](std::size_t index) {
    if (index == kUptimeColumn) return static_cast<double>(period_) * period_s_;
    if (index == kTickColumn) return static_cast<double>(sample.tick);
    return sample.*kColumns.at(index - kFirstSampleColumn).field;
  };
  std::array<char, (kFirstSampleColumn + kColumns.size()) * (kMaxFixedChars + 1)> text{};
  char* end = text.data();
  for (const logs::StoredColumn& column : stream.columns) {
    const std::int64_t value = to_fixed(value_in(column.index), column.decimals);
    if (end != text.data()) *end++ = ',';
    end = value == kMissingValue ? std::ranges::copy(std::string_view("null"), end).out
                                 : write_fixed(end, value, column.decimals);
  }
  *end++ = ']';
  stream.rows.append(stream.row_count++ == 0 ? "[" : ",[").append(text.data(), end);
}

void Telemetry::send_batch(Stream& stream) const {
  if (stream.row_count == 0) return;
  for (Subscriber& subscriber : stream.subscribers) {
    const bool sent = subscriber.session->notify(std::make_shared<const std::string>(
        fmt::format(R"({{"jsonrpc":"2.0","method":"telemetry","params":{{"sequence":{},)"
                    R"("dropped":{},"run":{},"state":"{}","rows":[{}]}}}})",
                    subscriber.sequence++, subscriber.dropped,
                    run_ ? std::to_string(*run_) : "null", state_name(state_), stream.rows)));
    subscriber.dropped = sent ? 0 : subscriber.dropped + stream.row_count;
  }
  stream.rows.clear();
  stream.row_count = 0;
}

}  // namespace motord
