#include "daemon/service/state_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "daemon/files/files.h"

namespace motord {

StateFolder::StateFolder(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code error;
  if (std::filesystem::create_directories(path_, error)) {
    std::filesystem::permissions(path_, std::filesystem::perms{0750});
  }
  if (!error) lock_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) {
    throw std::runtime_error(fmt::format(
        "cannot use the state folder {}: {}. Choose another with --state-dir", path_.string(),
        error ? error.message() : std::generic_category().message(errno)));
  }
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    ::close(lock_);
    throw std::runtime_error(
        fmt::format("another motord is using the state folder {}. Stop it, or give this one its "
                    "own --state-dir and --port",
                    path_.string()));
  }
}

StateFolder::~StateFolder() { disown_lock(); }

void StateFolder::disown_lock() const { ::close(lock_); }

std::optional<std::string> StateFolder::load(const char* name,
                                             const std::function<void(const Json&)>& use) const {
  const std::filesystem::path file = path_ / name;
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    use(read_json_file(file));
    return std::nullopt;
  } catch (const std::exception& error) {
    try {
      return fmt::format("{} was set aside as {}: {}", name, set_file_aside(file).string(),
                         error.what());
    } catch (const std::filesystem::filesystem_error&) {
      return fmt::format("{} is left out, and the folder cannot be written: {}", name,
                         error.what());
    }
  }
}

void StateFolder::store(const char* name, const Json& document) const {
  write_file_atomically(path_ / name, document.dump(2) + "\n");
}

std::filesystem::path default_sim_state_folder(int port) {
  const std::string name = fmt::format("motord/sim-{}", port);
  if (const char* state = ::secure_getenv("XDG_STATE_HOME"); state != nullptr && *state != '\0')
    return std::filesystem::path(state) / name;
  if (const char* home = ::secure_getenv("HOME"); home != nullptr && *home != '\0')
    return std::filesystem::path(home) / ".local/state" / name;
  return std::filesystem::temp_directory_path() / fmt::format("motord-{}-sim-{}", ::getuid(), port);
}

}  // namespace motord
