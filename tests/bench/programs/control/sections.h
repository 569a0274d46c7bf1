#pragma once

#include <filesystem>

// Each prints its results as Markdown.
namespace motord::bench {

struct TrackingOptions {
  std::filesystem::path cache;
  bool with_held_out = true;
  bool with_ablations = true;
};
void report_tracking(const TrackingOptions& options);
void report_random_motors(int count, int first_seed);
void report_endurance(double hours);

}  // namespace motord::bench
