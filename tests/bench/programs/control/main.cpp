#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "tests/bench/programs/control/sections.h"

namespace {

constexpr const char* kUsage = R"(Usage: control_bench SECTION
  tracking CACHE_FOLDER     Every motor and variant; the searched PID gains are kept in the folder
  tuning CACHE_FOLDER       The same without the held-out motors or the variants
  random COUNT FIRST_SEED
  endurance HOURS
)";

bool run_section(const std::vector<std::string>& words) {
  using namespace motord::bench;
  if (words.size() < 2) return false;
  if (words[0] == "tracking" || words[0] == "tuning") {
    report_tracking({words[1], words[0] == "tracking", words[0] == "tracking"});
  } else if (words[0] == "random" && words.size() == 3) {
    report_random_motors(std::stoi(words[1]), std::stoi(words[2]));
  } else if (words[0] == "endurance") {
    report_endurance(std::stod(words[1]));
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (run_section({argv + 1, argv + argc})) return 0;
    std::fputs(kUsage, stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "control_bench: %s\n", error.what());
  }
  return 1;
}
