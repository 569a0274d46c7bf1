#include "cli/commands/commands.h"

#include <fmt/core.h>

#include <cctype>
#include <iostream>
#include <nlohmann/json.hpp>

#include "api/identity/address.h"
#include "cli/access/known_daemons.h"
#include "cli/output/terminal.h"
#include "daemon/access/credentials.h"
#include "daemon/files/files.h"

namespace motord::cli {
namespace {

struct AccessOptions {
  bool watch = false;
  bool forget = false;
  std::optional<std::string> address;
  std::optional<std::string> pairing;

  [[nodiscard]] api::Access access() const {
    return watch ? api::Access::kWatch : api::Access::kControl;
  }
};

// Connects to the daemon on this machine, whatever connection is saved.
LocalDaemon connect_locally(Invocation& invocation) {
  if (invocation.host && !is_this_machine(*invocation.host))
    throw api::BadInput("run this on the bench itself, without --host");
  LocalDaemon local = find_local_daemon(invocation);
  invocation.connect(local.pairing);
  return local;
}

// Browsers show a fingerprint in pairs of capitals.
std::string as_browsers_show(const std::string& sha256) {
  std::string text;
  for (std::size_t i = 0; i < sha256.size(); ++i) {
    if (i > 0 && i % 2 == 0) text += ':';
    text += static_cast<char>(std::toupper(static_cast<unsigned char>(sha256[i])));
  }
  return text;
}

// Standard output holds the pairing string alone, so that a script can pass it on.
void report_pairing(const Invocation& invocation, const api::Pairing& pairing, api::Access access,
                    bool has_dashboard) {
  const std::string text = api::pairing_text(pairing);
  api::parse_pairing(text);  // Refuses an --address that no client would take.
  const bool https = !pairing.sha256.empty() && !api::is_loopback_address(pairing.host);
  const std::string link =
      api::dashboard_url(pairing.host, pairing.port + 1, https) + "#token=" + pairing.token;
  const std::string fingerprint = as_browsers_show(pairing.sha256);
  invocation.report({{"pairing", text},
                     {"access", access_name(access)},
                     {"dashboard", has_dashboard ? Json(link) : Json()},
                     {"fingerprint", fingerprint.empty() ? Json() : Json(fingerprint)}},
                    text);
  if (invocation.json) return;
  if (!has_dashboard) {
    note("this motord has no dashboard; api.dashboard or `motorctl events` says why");
    return;
  }
  note("in a browser, open " + link);
  if (https)
    note("the browser will warn of the certificate; go on if its SHA-256 fingerprint is\n" +
         fingerprint);
}

ExitStatus print_pairing(Invocation& invocation, const AccessOptions& options) {
  const LocalDaemon local = connect_locally(invocation);
  if (!local.folder) {
    throw std::runtime_error(
        "cannot read the daemon's state folder; join the group motord, or name the folder with "
        "--state-dir");
  }
  const Json settings = invocation.daemon().call("config.get").at("values");
  auto listen_address = settings.at("api.listen").get<std::string>();
  if (listen_address.empty() && invocation.daemon().call("status").at("simulated") == true)
    listen_address = "127.0.0.1";
  if (api::is_loopback_address(listen_address))
    note("only this machine can reach this motord; set api.listen = \"::\" to let others");

  api::Pairing pairing{options.address.value_or(api::host_for_others(listen_address)),
                       local.pairing.port,
                       read_access_file(token_file(*local.folder, options.access()))};
  if (settings.at("api.tls") == true)
    pairing.sha256 = api::fingerprint_of_pem(read_access_file(*local.folder / kCertificateFile));
  report_pairing(invocation, pairing, options.access(),
                 std::filesystem::exists(*local.folder / kDashboardPortFile));
  return ExitStatus::kDone;
}

ExitStatus save_connection(Invocation& invocation, const AccessOptions& options) {
  const std::filesystem::path file = saved_connection_file();
  if (options.forget == options.pairing.has_value())
    throw api::BadInput("give either the string that `motorctl pair` printed, or --forget");
  if (!options.pairing) {
    std::filesystem::remove(file);
    invocation.report({{"address", nullptr}}, "motorctl now uses the motord on this machine");
    return ExitStatus::kDone;
  }
  std::string text = *options.pairing;
  if (text == "-") std::getline(std::cin, text);
  const api::Pairing pairing = api::parse_pairing(text);
  const Json granted = invocation.connect(pairing).call("auth", {{"token", pairing.token}});
  std::filesystem::create_directories(file.parent_path());
  write_file_atomically(file, api::pairing_text(pairing) + "\n", std::filesystem::perms{0600});
  const std::string address = api::address_text(pairing.host, pairing.port);
  const auto access = granted.at("access").get<std::string>();
  invocation.report({{"address", address}, {"access", access}, {"tls", !pairing.sha256.empty()}},
                    fmt::format("motorctl can now {} {}{}", access, address,
                                pairing.sha256.empty() ? ", without encryption" : ""));
  return ExitStatus::kDone;
}

ExitStatus rotate_token(Invocation& invocation, const AccessOptions& options) {
  connect_locally(invocation);
  const char* access = access_name(options.access());
  invocation.report(invocation.daemon().call("token.rotate", {{"access", access}}),
                    fmt::format("the {} token is new, so its clients must pair again", access));
  return ExitStatus::kDone;
}

}  // namespace

void add_access_commands(Command& root) {
  const auto options = std::make_shared<AccessOptions>();
  root.add("pair", "On the bench: print the string and the link that let others connect")
      .take("--watch", &options->watch, "Let it only watch and stop")
      .take("--address H", &options->address, "The bench's name or address; by default NAME.local")
      .example("motorctl pair --watch")
      .runs([options](Invocation& invocation) { return print_pairing(invocation, *options); });
  root.add("connect", "Use the bench that printed a pairing string from now on")
      .take("STRING", &options->pairing, "From motorctl pair; - reads it from standard input")
      .take("--forget", &options->forget, "Go back to the motord on this machine")
      .example("motorctl connect 'motord://TOKEN@bench.local:7310?sha256=HEX'")
      .runs([options](Invocation& invocation) { return save_connection(invocation, *options); });
  root.add("rotate", "On the bench: replace the control token, and disconnect its users")
      .take("--watch", &options->watch, "The watch token instead")
      .example("motorctl rotate")
      .runs([options](Invocation& invocation) { return rotate_token(invocation, *options); });
}

}  // namespace motord::cli
