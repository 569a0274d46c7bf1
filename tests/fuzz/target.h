#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace motord::fuzz {

using Texts = std::vector<std::string>;

struct Target {
  Texts (*seeds)();
  // Whether the input was accepted. Any exception that leaves it is a finding.
  bool (*test)(std::string_view input);
};

Target chunks_target();
Target csv_target();
Target edges_target();
Target plant_target();
Target requests_target();
Target scenarios_target();
Target settings_target();
Target weights_target();

// Ends the program with a finding unless it holds.
void require(bool holds, std::string_view claim, std::string_view detail = {});

// False if the action throws the one error that it may, which must then name a cause.
template <class Refusal, class Action>
bool accepts(Action action) {
  try {
    action();
    return true;
  } catch (const Refusal& refusal) {
    require(*refusal.what() != '\0', "a refusal has a message");
    return false;
  }
}

// The path of a file in memory, which holds these bytes until the next call.
std::string file_holding(std::string_view bytes);
// From the top of the checkout.
std::string source_file(const std::string& path);
Texts lines_of(std::string_view text);

}  // namespace motord::fuzz
