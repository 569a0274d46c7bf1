#include "tests/fuzz/target.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "daemon/files/files.h"

namespace motord::fuzz {

// On standard output, because the fuzzer discards the notes that motorctl prints on standard error.
void require(bool holds, std::string_view claim, std::string_view detail) {
  if (holds) return;
  fmt::print("FINDING: it is not so that {}. {}\n", claim, detail.substr(0, 1000));
  std::fflush(stdout);
  std::abort();
}

std::string file_holding(std::string_view bytes) {
  static const int file = ::memfd_create("input", 0);
  require(::ftruncate(file, 0) == 0 &&
              ::pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the input can be written");
  return fmt::format("/proc/self/fd/{}", file);
}

std::string source_file(const std::string& path) {
  return read_text_file(MOTORD_SOURCE "/" + path, std::size_t{1} << 20U);
}

Texts lines_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Texts lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace motord::fuzz
