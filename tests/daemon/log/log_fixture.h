#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "api/client.h"
#include "api/transport/tcp_server.h"
#include "daemon/log/download.h"
#include "daemon/log/log_methods.h"

namespace motord {

// A wandering motor with some noise, the same for the same tick.
inline Sample log_sample(std::int64_t tick) {
  constexpr std::int64_t kPrime = 1000003;
  const auto noise = static_cast<double>(tick * tick % kPrime * 2654435761 % kPrime % 1000) / 1000;
  Sample sample{.tick = tick, .t_s = static_cast<double>(tick) / 1000};
  sample.reference_rpm = 30 * std::sin(sample.t_s);
  sample.speed_rpm = sample.reference_rpm + noise - 0.5;
  sample.duty = sample.speed_rpm / 76;
  sample.late_us = 50 * noise;
  return sample;
}

// A recorder in a folder of its own, served on a free loopback port.
class LogFixture : public testing::Test {
 protected:
  LogFixture() {
    std::string name = testing::TempDir() + "motord-log-XXXXXX";
    folder_ = mkdtemp(name.data());
  }

  ~LogFixture() override {
    close();
    std::filesystem::remove_all(folder_);
  }

  void open(std::int64_t max_bytes = 1 << 30) {
    close();
    const auto note = [this](const Event& event) {
      const std::scoped_lock lock(mutex_);
      codes_.push_back(event.code);
    };
    recorder_ = std::make_unique<Recorder>(RecorderConfig{folder_, max_bytes, note});
    service_ = std::make_unique<Service>(*recorder_);
  }

  void close() {
    service_.reset();
    recorder_.reset();
  }

  // Flushes as it goes, since it is far faster than any real loop.
  void append(std::int64_t first_tick, std::int64_t end_tick) {
    for (std::int64_t tick = first_tick; tick < end_tick; ++tick) {
      recorder_->append(log_sample(tick));
      if (tick % 10000 == 9999) recorder_->flush();
    }
  }

  void record(std::int64_t ticks) {
    recorder_->begin_run({"step", "", "pid", R"({"loop.rate_hz": 1000})", 1000});
    append(0, ticks);
    recorder_->end_run();
    recorder_->flush();
  }

  Json call(const char* method, const Json& params = Json::object()) {
    return service_->client.call(method, params);
  }

  // The message with which the call is refused.
  std::string refusal(const char* method, const Json& params = Json::object()) {
    try {
      return "accepted: " + call(method, params).dump();
    } catch (const api::Error& error) {
      return error.what();
    }
  }

  Json listed(std::int64_t run) { return call("log.runs", {{"run", run}})["runs"][0]; }

  Download download(const DownloadOptions& options, std::string& text) {
    return download_log(service_->client, options, [&](std::string_view part) { text += part; });
  }

  std::vector<std::string> event_codes() {
    const std::scoped_lock lock(mutex_);
    return codes_;
  }

  [[nodiscard]] std::filesystem::path store_file() const { return folder_ / logs::kStoreFileName; }

  // NOLINTNEXTLINE(readability-make-member-function-const)
  void run_sql(const std::string& sql) {
    logs::Database database(store_file(), logs::Database::Mode::kExisting);
    database.checkpoint_on_close(true);
    database.run_script(sql);
  }

  static std::string contents(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
  }

  std::filesystem::path folder_;
  std::unique_ptr<Recorder> recorder_;

 private:
  struct Service {
    explicit Service(Recorder& served) {
      add_log_methods(dispatcher, served);
      thread = std::thread([this] { loop.run(); });
    }
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service() {
      loop.stop();
      thread.join();
    }

    api::EventLoop loop;
    api::Dispatcher dispatcher;
    api::TcpServer server{loop, dispatcher, {}};
    api::Client client{"127.0.0.1", server.port()};
    std::thread thread;
  };

  std::unique_ptr<Service> service_;
  std::mutex mutex_;
  std::vector<std::string> codes_;
};

}  // namespace motord
