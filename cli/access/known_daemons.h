#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "api/identity/pairing.h"
#include "cli/invocation.h"

namespace motord::cli {

struct LocalDaemon {
  api::Pairing pairing;                         // With the best token that this user can read.
  std::optional<std::filesystem::path> folder;  // Its state folder, if this user can read it.
};

// The daemon on this machine that the options name.
LocalDaemon find_local_daemon(const Invocation& options);

// The saved connection, unless the options name another daemon.
api::Pairing choose_daemon(const Invocation& options);

std::filesystem::path saved_connection_file();
bool is_this_machine(const std::string& host);
std::string client_name();  // user@machine

}  // namespace motord::cli
