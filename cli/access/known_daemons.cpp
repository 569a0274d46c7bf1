#include "cli/access/known_daemons.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <vector>

#include "api/identity/address.h"
#include "daemon/access/credentials.h"
#include "daemon/service/state_folder.h"
#include "daemon/settings/settings.h"

namespace motord::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoopback = "127.0.0.1";

std::string environment_value(const char* name) {
  const char* value = ::secure_getenv(name);
  return value == nullptr ? "" : value;
}

// 0 if the folder names none.
int port_of_folder(const fs::path& folder) {
  std::uint16_t port = 0;
  std::ifstream(folder / kPortFile) >> port;
  return port;
}

// Of the usual folders whose daemon has had this port, the one that took it last.
std::optional<fs::path> folder_with_port(int port) {
  std::vector<fs::path> folders{default_sim_state_folder(port)};
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator("/var/lib", unreadable)) {
    const std::string name = entry.path().filename();
    if (name == "motord" || name.starts_with("motord-")) folders.push_back(entry.path());
  }
  std::optional<fs::path> found;
  for (const fs::path& folder : folders) {
    if (port_of_folder(folder) != port) continue;
    if (!found || fs::last_write_time(folder / kPortFile) > fs::last_write_time(*found / kPortFile))
      found = folder;
  }
  return found;
}

std::optional<api::Pairing> saved_pairing() {
  std::string source = "MOTORD_CONNECTION";
  std::string text = environment_value(source.c_str());
  if (text.empty()) {
    source = saved_connection_file();
    if (::access(source.c_str(), F_OK) != 0) return std::nullopt;
    text = read_access_file(source);
  }
  try {
    return api::parse_pairing(text);
  } catch (const api::BadInput& error) {
    throw api::BadInput(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace

LocalDaemon find_local_daemon(const Invocation& options) {
  int port = options.port.value_or(kDefaultPort);
  LocalDaemon local;
  if (options.state_folder) {
    local.folder = *options.state_folder;
    port = port_of_folder(*options.state_folder);
    if (port == 0 || options.port.value_or(port) != port) {
      throw api::BadInput(fmt::format("{} is not the readable state folder of a motord{}",
                                      *options.state_folder, options.port ? " on that port" : ""));
    }
  } else {
    local.folder = folder_with_port(port);
  }
  local.pairing = {options.host.value_or(kLoopback), static_cast<std::uint16_t>(port)};
  if (!local.folder) return local;
  for (const api::Access access : {api::Access::kWatch, api::Access::kControl}) {
    const fs::path file = token_file(*local.folder, access);
    if (::access(file.c_str(), R_OK) == 0) local.pairing.token = read_access_file(file);
  }
  return local;
}

api::Pairing choose_daemon(const Invocation& options) {
  const bool names_local_daemon = !options.host && (options.port || options.state_folder);
  if (const auto saved = names_local_daemon ? std::nullopt : saved_pairing()) {
    if (options.host.value_or(saved->host) == saved->host &&
        options.port.value_or(saved->port) == saved->port) {
      return *saved;
    }
  }
  if (options.host && !is_this_machine(*options.host))
    return {*options.host, static_cast<std::uint16_t>(options.port.value_or(kDefaultPort))};
  return find_local_daemon(options).pairing;
}

fs::path saved_connection_file() {
  fs::path folder = environment_value("XDG_CONFIG_HOME");
  if (folder.empty()) folder = environment_value("HOME") + "/.config";
  return folder / "motord/connection";
}

bool is_this_machine(const std::string& host) {
  return host == "localhost" || api::is_loopback_address(host);
}

std::string client_name() {
  const passwd* user = ::getpwuid(::getuid());  // NOLINT(concurrency-mt-unsafe): one thread.
  const std::string login = user == nullptr ? std::to_string(::getuid()) : user->pw_name;
  return fmt::format("{}@{}", login, api::machine_name()).substr(0, 64);
}

}  // namespace motord::cli
