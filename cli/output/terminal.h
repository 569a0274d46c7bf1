#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace motord::cli {

// Results go to standard output; these throw if it fails, as on a full disk.
void write_output(std::string_view text);
void flush_output();
bool output_is_terminal();
// Before long work: throws api::BadInput if an output is the input, or is in no folder.
void check_outputs(const std::optional<std::string>& input,
                   std::initializer_list<std::optional<std::string>> outputs);
void write_output_file(const std::string& path, std::string_view text);

// Remarks and progress go to standard error; progress only if that is a terminal.
void note(std::string_view text);
void show_progress(std::string_view text);
void end_progress();

// Other people's text, with nothing left in it that a terminal would obey.
std::string printable(std::string_view text);
// Rows in aligned columns. The last row has no newline.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace motord::cli
