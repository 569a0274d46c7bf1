#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "api/identity/certificate.h"
#include "api/rpc/session.h"

namespace motord {

// Files of the state folder that clients on the same machine read.
inline constexpr const char* kCertificateFile = "tls.crt";
inline constexpr const char* kPortFile = "port";
inline constexpr const char* kDashboardPortFile = "dashboard-port";  // Only while there is one.
std::filesystem::path token_file(const std::filesystem::path& folder, api::Access access);

const char* access_name(api::Access access);

struct Credentials {
  std::string control_token;
  std::string watch_token;
  api::TlsIdentity tls;

  std::string& token(api::Access access) {
    return access == api::Access::kControl ? control_token : watch_token;
  }
};

// Reads them from the state folder, and makes those that are missing. One that is damaged is set
// aside and made anew, and one that cannot be stored lasts until the daemon ends; `warn` hears of
// both. Throws if a file is there but cannot be read.
Credentials load_credentials(const std::filesystem::path& folder,
                             const std::function<void(const std::string&)>& warn);

void store_token(const std::filesystem::path& folder, api::Access access, const std::string& token);

// The text of one of these files, without blanks around it; empty if there is no such file.
std::string read_access_file(const std::filesystem::path& file);

}  // namespace motord
