#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace motord {

// Calls task(0), task(1), ... The calling thread takes its share.
inline void run_on_all_cores(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  const std::size_t cores = std::min<std::size_t>(std::thread::hardware_concurrency(), count);
  std::vector<std::future<void>> workers;
  while (workers.size() + 1 < cores) workers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& worker : workers) worker.get();
}

// The same, with their results.
template <class Task>
auto in_parallel(std::size_t count, Task task) {
  std::vector<decltype(task(count))> results(count);
  run_on_all_cores(count, [&](std::size_t index) { results[index] = task(index); });
  return results;
}

}  // namespace motord
