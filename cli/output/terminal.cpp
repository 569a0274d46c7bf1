#include "cli/output/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "api/error.h"

namespace motord::cli {
namespace {

bool progress_shown = false;

[[noreturn]] void output_failed() {
  throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

std::size_t characters_in(std::string_view utf8) {
  return static_cast<std::size_t>(std::ranges::count_if(
      utf8, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

}  // namespace

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) output_failed();
}

void flush_output() {
  if (std::fflush(stdout) != 0) output_failed();
}

void check_outputs(const std::optional<std::string>& input,
                   std::initializer_list<std::optional<std::string>> outputs) {
  for (const auto& output : outputs) {
    if (!output) continue;
    std::error_code missing;
    if (input && std::filesystem::equivalent(*input, *output, missing))
      throw api::BadInput(*output + " is the input; write to another file");
    if (output->empty() ||
        !std::filesystem::is_directory(std::filesystem::absolute(*output).parent_path(), missing)) {
      throw api::BadInput("there is no folder for " + *output);
    }
  }
}

void write_output_file(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

bool output_is_terminal() { return ::isatty(STDOUT_FILENO) != 0; }

void note(std::string_view text) {
  end_progress();
  std::fputs(fmt::format("motorctl: {}\n", printable(text)).c_str(), stderr);
}

void show_progress(std::string_view text) {
  if (::isatty(STDERR_FILENO) == 0) return;
  std::fputs(fmt::format("\r{}\033[K", text).c_str(), stderr);
  progress_shown = true;
}

void end_progress() {
  if (std::exchange(progress_shown, false)) std::fputs("\r\033[K", stderr);
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool c1_control = i > 0 && text[i - 1] == '\xc2' && byte >= 0x80 && byte < 0xa0;
    if (c1_control) result[i - 1] = ' ';
    if (c1_control || byte < 0x20 || byte == 0x7f) result[i] = ' ';
  }
  return result;
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], characters_in(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    if (&row != rows.data()) text += '\n';
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += printable(row[i]);
      text.append(widths[i] + 2 - characters_in(row[i]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return text;
}

}  // namespace motord::cli
