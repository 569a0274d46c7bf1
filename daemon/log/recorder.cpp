#include "daemon/log/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/optional_json.h"

namespace motord {
namespace {

// With the time that two writes take, this is the most that a power cut can lose.
constexpr std::chrono::milliseconds kCommitInterval{400};
constexpr std::chrono::seconds kFlushTimeout{8};
constexpr std::size_t kMaxEventTextBytes = 1024;

double log_wall_time_s() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<double>(std::chrono::floor<std::chrono::milliseconds>(now).count()) / 1e3;
}

// Cuts between UTF-8 characters.
void shorten_event_text(std::string& text) {
  if (text.size() <= kMaxEventTextBytes) return;
  std::size_t size = kMaxEventTextBytes;
  while (size > 0 && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) --size;
  text = text.substr(0, size);
}

}  // namespace

Recorder::Recorder(RecorderConfig config)
    : config_(std::move(config)), writer_(config_.state_dir, config_.max_bytes) {
  if (config_.max_bytes < kMinLogBytes) {
    throw std::invalid_argument(
        fmt::format("the log's cap must be {} bytes or more", kMinLogBytes));
  }
  logs::WriteReport report = writer_.write({});
  if (report.refused) throw logs::RefusedStore(report.error);
  take_report(std::move(report));
  thread_ = std::thread([this] { write_until_stopped(); });
}

Recorder::~Recorder() {
  end_run();
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_one();
  thread_.join();
}

void Recorder::begin_run(RunInfo info) {
  end_run();
  const std::scoped_lock lock(mutex_);
  info.id = run_.id + 1;
  run_ = std::move(info);
  run_.started_unix_s = log_wall_time_s();
  live_ = true;
  next_tick_ = samples_ = dropped_ = 0;
  pending_run();
}

void Recorder::append(const Sample& sample) {
  const std::scoped_lock lock(mutex_);
  if (!live_) return;
  if (sample.tick < next_tick_ || unwritten_samples_ >= logs::kMaxBacklogSamples) {
    count_dropped(1);
    return;
  }
  pending_run().samples.push_back(sample);
  next_tick_ = sample.tick + 1;
  ++unwritten_samples_;
  ++samples_;
}

void Recorder::note_dropped(std::int64_t count) {
  const std::scoped_lock lock(mutex_);
  if (live_ && count > 0) count_dropped(count);
}

void Recorder::end_run() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(live_, false)) pending_run().ended = true;
}

void Recorder::add_event(Event event) {
  for (std::string* text : {&event.kind, &event.code, &event.message, &event.who}) {
    shorten_event_text(*text);
  }
  {
    const std::scoped_lock lock(mutex_);
    event.id = ++last_event_id_;
    event.time_unix_s = log_wall_time_s();
    event.run = live_ ? run_.id : 0;
    backlog_.add_event(event);
    event.run = stored_id(event.run).value_or(0);
    mark_changed();
  }
  if (config_.on_event) config_.on_event(event);
}

Json Recorder::status() const {
  const std::scoped_lock lock(mutex_);
  const auto id = stored_id(run_.id);
  return {
      {"run", json_or_null(id)}, {"live", live_},
      {"samples", samples_},     {"dropped", dropped_},
      {"bytes", bytes_},         {"max_bytes", config_.max_bytes},
      {"failing", failing_},     {"last_error", last_error_.empty() ? Json() : Json(last_error_)}};
}

std::int64_t Recorder::runs_begun() const {
  const std::scoped_lock lock(mutex_);
  return run_.id;
}

std::optional<std::int64_t> Recorder::run_id(std::int64_t number) const {
  const std::scoped_lock lock(mutex_);
  return stored_id(number);
}

std::optional<std::int64_t> Recorder::stored_id(std::int64_t number) const {
  if (number == 0 || !earlier_runs_) return std::nullopt;
  return *earlier_runs_ + number;
}

bool Recorder::flush() {
  std::unique_lock lock(mutex_);
  const std::uint64_t wanted = changes_;
  if (changes_written_ == wanted) return true;
  hurry_ = true;
  work_arrived_.notify_one();
  return work_done_.wait_for(lock, kFlushTimeout, [&] { return changes_written_ >= wanted; });
}

void Recorder::request_tidy() {
  const std::scoped_lock lock(mutex_);
  mark_changed();
}

std::filesystem::path Recorder::store_file() const {
  return config_.state_dir / logs::kStoreFileName;
}

logs::PendingRun& Recorder::pending_run() {
  mark_changed();
  return backlog_.entry(run_);
}

void Recorder::count_dropped(std::int64_t count) {
  logs::PendingRun& pending = pending_run();
  pending.dropped_before[pending.samples.size()] += count;
  dropped_ += count;
}

void Recorder::mark_changed() {
  if (changes_++ == changes_written_) work_arrived_.notify_one();
}

void Recorder::write_until_stopped() {
  std::unique_lock lock(mutex_);
  // One more write after the last stores the events that the last one raised.
  for (int final_writes = 0; final_writes < 2; final_writes += stopping_ ? 1 : 0) {
    work_arrived_.wait(lock, [&] { return stopping_ || changes_ != changes_written_; });
    work_arrived_.wait_for(lock, kCommitInterval, [&] { return stopping_ || hurry_; });
    hurry_ = false;
    const std::uint64_t changes = changes_;
    const std::size_t samples = unwritten_samples_;
    logs::Backlog backlog = std::exchange(backlog_, {});
    lock.unlock();
    take_report(writer_.write(std::move(backlog)));
    lock.lock();
    unwritten_samples_ -= samples;
    changes_written_ = changes;
    work_done_.notify_all();
  }
}

void Recorder::take_report(logs::WriteReport report) {
  {
    const std::scoped_lock lock(mutex_);
    earlier_runs_ = report.earlier_runs;
    last_event_id_ = std::max(last_event_id_, report.last_event_id);
    if (report.bytes > 0) bytes_ = report.bytes;
    samples_ -= report.lost[run_.id];
    dropped_ += report.lost[run_.id];
    if (report.unfinished) mark_changed();

    const bool was_failing = std::exchange(failing_, !report.error.empty());
    if (failing_) last_error_ = report.error;
    if (failing_ && !was_failing) {
      report.events.push_back({"log", "log_failing", "Samples cannot be stored: " + report.error});
    } else if (was_failing && !failing_) {
      report.events.push_back({"log", "log_recovered", "Samples are being stored again"});
    }
  }
  for (Event& event : report.events) add_event(std::move(event));
}

}  // namespace motord
