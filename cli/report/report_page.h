#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/json.h"
#include "cli/invocation.h"
#include "cli/report/figure.h"

namespace motord::cli {

// What a command found, as a self-contained page that the dashboard's plotting code draws.
struct ReportPage {
  using Rows = std::vector<std::vector<std::string>>;
  struct Table {
    Rows rows;
    bool heading_row = false;
  };

  std::string title;
  std::vector<std::string> notes;
  std::vector<Table> tables;
  std::vector<Figure> figures;

  // These give the new table's rows, which stay in place until the next table is added.
  Rows& add_table();
  Rows& add_table(std::vector<std::string> headings);

  void write(const std::string& path) const;
  // Writes the page if there is a file for it, and prints the tables or, with --json, the result.
  void deliver(const Invocation& invocation, const Json& result,
               const std::optional<std::string>& report_file) const;
};

}  // namespace motord::cli
