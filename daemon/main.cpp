#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstring>

#include "api/error.h"
#include "daemon/daemon.h"

namespace {

int run(int argc, char** argv) {
  motord::DaemonOptions options;
  std::optional<std::string> port;
  CLI::App app("Runs a DC motor in a real-time loop, and serves it as JSON-RPC over TCP.",
               "motord");
  app.set_version_flag("--version", MOTORD_VERSION);
  app.add_option("--config", options.config_file,
                 "Settings file; without --sim, /etc/motord/motord.toml by default")
      ->type_name("FILE");
  app.add_flag("--sim", options.simulated,
               "Run a simulated motor; needs no file, root or hardware");
  app.add_option("--port", port,
                 "The API's TCP port, 7310 by default; the dashboard is on the next")
      ->type_name("N");
  app.add_option("--state-dir", options.state_folder, "Folder for logs, saved settings and tuning")
      ->type_name("DIR");
  app.add_option("--set", options.assignments, "Override one setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  bool only_cut = false;
  app.add_flag("--cut-drive", only_cut, "Only cut a drive that a dead motord left on, and end");
  app.footer(
      "Example:\n  motord --sim --set control.controller=rtnn\nThen, from another shell:\n  "
      "motorctl speed 40");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (port) options.assignments.push_back("api.port=" + *port);
  options.command_line = {argv[0], argv[argc - 1] + std::strlen(argv[argc - 1]) + 1};
  (only_cut ? motord::cut_drive : motord::run_daemon)(options);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fputs(fmt::format("motord: {}\n", error.what()).c_str(), stderr);
    return dynamic_cast<const motord::api::BadInput*>(&error) != nullptr ? 2 : 1;
  }
}
