#include "cli/report/report_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/json_text.h"
#include "api/transport/web/assets.h"
#include "cli/output/terminal.h"

namespace motord::cli {
namespace {

constexpr const char* kPageShell = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
<script>
{dygraphs}
</script>
<script type="importmap">{import_map}</script>
<body>
<noscript>This report needs JavaScript to show its tables and charts. It uses no network.</noscript>
<script type="application/json" id="report">{data}</script>
<script type="module">import "plot/report.js";</script>
</body>
</html>
)";

std::string escaped_html(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    const bool special = std::string_view("<>&").find(letter) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return html;
}

// A module at a data: URL has no folder, so it reaches its siblings through the import map.
std::string module_url(std::string source) {
  namespace base64 = boost::beast::detail::base64;
  boost::replace_all(source, "from \"./", "from \"plot/");
  std::string encoded(base64::encoded_size(source.size()), '\0');
  base64::encode(encoded.data(), source.data(), source.size());
  return "data:text/javascript;base64," + encoded;
}

std::string page_html(std::string_view title, const Json& data) {
  std::string style = fmt::format("{}\n", api::find_web_asset("vendor/dygraph.css")->bytes);
  Json imports = Json::object();
  for (const api::WebAsset& asset : api::web_assets()) {
    if (!asset.path.starts_with("plot/")) continue;
    if (asset.path.ends_with(".css")) style += asset.bytes;
    if (asset.path.ends_with(".js"))
      imports[std::string(asset.path)] = module_url(std::string(asset.bytes));
  }
  const std::string dygraphs(api::find_web_asset("vendor/dygraph.js")->bytes);
  return fmt::format(
      fmt::runtime(kPageShell), fmt::arg("title", escaped_html(title)), fmt::arg("style", style),
      fmt::arg("dygraphs", boost::replace_all_copy(dygraphs, "</script", "<\\/script")),
      fmt::arg("import_map", Json{{"imports", imports}}.dump()),
      fmt::arg("data", boost::replace_all_copy(api::to_text(data), "<", "\\u003c")));
}

// 0 if every point is there.
std::size_t longest_stretch(const std::vector<Figure>& figures) {
  std::size_t points = 0;
  for (const Figure& figure : figures) {
    for (const Chart& chart : figure.charts) {
      for (const Trace& trace : chart.traces) {
        if (trace.thinned()) points = std::max(points, trace.stretch_points());
      }
    }
  }
  return points;
}

}  // namespace

ReportPage::Rows& ReportPage::add_table() { return tables.emplace_back().rows; }

ReportPage::Rows& ReportPage::add_table(std::vector<std::string> headings) {
  return tables.emplace_back(Table{Rows{std::move(headings)}, true}).rows;
}

void ReportPage::write(const std::string& path) const {
  Json data{
      {"title", title}, {"notes", notes}, {"tables", Json::array()}, {"figures", Json::array()}};
  if (const std::size_t points = longest_stretch(figures)) {
    data["notes"].push_back(fmt::format(
        "To keep this page small, long traces show the minimum and maximum of every {} samples.",
        points));
  }
  for (const Table& each : tables) {
    if (!each.rows.empty())
      data["tables"].push_back({{"heading_row", each.heading_row}, {"rows", each.rows}});
  }
  for (const Figure& figure : figures) data["figures"].push_back(figure.json());
  write_output_file(path, page_html(title, data));
}

void ReportPage::deliver(const Invocation& invocation, const Json& result,
                         const std::optional<std::string>& report_file) const {
  if (report_file) write(*report_file);
  std::string text;
  for (const Table& each : tables) text += (text.empty() ? "" : "\n\n") + table(each.rows);
  invocation.report(result, text);
}

}  // namespace motord::cli
