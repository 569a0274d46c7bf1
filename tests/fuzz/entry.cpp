// What libFuzzer calls. MOTORD_FUZZ names the target; its seeds and words go into the current
// folder. Time is counted on the processor, so a busy or paused machine changes no result.

#include <fmt/core.h>
#include <sys/time.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "tests/fuzz/target.h"

namespace motord::fuzz {
namespace {

constexpr int kMostSecondsForAnInput = 10;

Target chosen_target;

// The common words, and the names in the seeds.
void write_dictionary(const Texts& seeds) {
  std::set<std::string> words;
  for (std::string seed : seeds) {
    for (char& letter : seed) {
      if ((letter < 'a' || letter > 'z') && letter != '_' && letter != '.') letter = '\n';
    }
    for (const std::string& word : lines_of(seed)) {
      if (word.size() > 2) words.insert(word);
    }
  }
  std::ofstream file("words.dict");
  file << source_file("tests/fuzz/words.dict");
  for (const std::string& word : words) file << '"' << word << "\"\n";
}

void start_target(const char* name) {
  const std::map<std::string, Target> targets{
      {"chunks", chunks_target()},     {"csv", csv_target()},
      {"edges", edges_target()},       {"plant", plant_target()},
      {"requests", requests_target()}, {"scenarios", scenarios_target()},
      {"settings", settings_target()}, {"weights", weights_target()}};
  require(name != nullptr && targets.contains(name), "MOTORD_FUZZ names a target");
  chosen_target = targets.at(name);
  std::filesystem::create_directory("corpus");
  const Texts seeds = chosen_target.seeds();
  write_dictionary(seeds);
  int number = 0;
  for (const std::string& seed : seeds) {
    require(chosen_target.test(seed), "each seed is accepted", seed);
    std::ofstream(fmt::format("corpus/seed-{}", ++number)) << seed;
  }
  std::signal(SIGPROF, [](int) { require(false, "an input takes bounded time"); });
  // At `ulimit -t`, libFuzzer is asked to print its totals and end.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
}

void test_input(std::string_view input) {
  itimerval limit{.it_value = {.tv_sec = kMostSecondsForAnInput}};
  ::setitimer(ITIMER_PROF, &limit, nullptr);
  try {
    chosen_target.test(input);
  } catch (const std::exception& error) {
    require(false, "only the documented error escapes", error.what());
  }
  limit = {};
  ::setitimer(ITIMER_PROF, &limit, nullptr);
}

// Changing bytes seldom turns one number into another of a very different size.
bool replace_a_number(std::string& text, std::minstd_rand& random) {
  constexpr const char* kNumeral = "0123456789.-+e";
  const std::size_t digit = text.find_first_of("0123456789", random() % (text.size() + 1));
  if (digit == std::string::npos) return false;
  const std::size_t start = text.find_last_not_of(kNumeral, digit) + 1;
  const int reach = random() % 4 == 0 ? 308 : 9;
  const double size = random() % 3 == 0
                          ? std::ldexp(1, static_cast<int>(random() % 65)) - 1
                          : std::pow(10, std::uniform_int_distribution(-reach, reach)(random));
  const double number = random() % 4 == 0 ? -size : size;
  text.replace(
      start, text.find_first_not_of(kNumeral, digit) - start,
      size >= 1 && size < 1e20 ? fmt::format("{:.0f}", number) : fmt::format("{}", number));
  return true;
}

}  // namespace
}  // namespace motord::fuzz

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  motord::fuzz::start_target(::secure_getenv("MOTORD_FUZZ"));
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  motord::fuzz::test_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  if (random() % 3 != 0 || !motord::fuzz::replace_a_number(text, random))
    return LLVMFuzzerMutate(data, size, most);
  // Some faults take several extremes at once.
  while (random() % 2 == 0) motord::fuzz::replace_a_number(text, random);
  if (text.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::ranges::copy(text, data);
  return text.size();
}
}
// NOLINTEND(readability-identifier-naming)
