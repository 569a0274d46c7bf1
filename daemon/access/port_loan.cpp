#include "daemon/access/port_loan.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace motord {
namespace {

constexpr int kLoanSocketFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

// `join` is bind or connect. Returns -1 if it fails.
int loan_socket(std::uint16_t port, int (*join)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{AF_UNIX};
  fmt::format_to(&address.sun_path[1], "motord-dashboard-{}", port);
  const int descriptor = ::socket(AF_UNIX, SOCK_STREAM | kLoanSocketFlags, 0);
  if (join(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return descriptor;
  ::close(descriptor);
  return -1;
}

}  // namespace

PortLoan::PortLoan(std::uint16_t port) : listener_(loan_socket(port, ::bind)) {
  if (listener_ >= 0) ::listen(listener_, 4);
}

PortLoan::~PortLoan() {
  if (listener_ >= 0) ::close(listener_);
  if (asker_ >= 0) ::close(asker_);
}

// Another user could put a page of their own where ours was, and read the browser's token.
bool PortLoan::is_recalled() {
  if (asker_ >= 0) return true;
  const int asker = ::accept4(listener_, nullptr, nullptr, kLoanSocketFlags);
  if (asker < 0) return false;
  ucred who{};
  socklen_t size = sizeof who;
  if (::getsockopt(asker, SOL_SOCKET, SO_PEERCRED, &who, &size) != 0 ||
      (who.uid != 0 && who.uid != ::geteuid())) {
    ::close(asker);
    return false;
  }
  asker_ = asker;
  return true;
}

void PortLoan::recall(std::uint16_t port) {
  constexpr int kPatienceMs = 5000;
  pollfd hang_up{loan_socket(port, ::connect), POLLIN};
  if (hang_up.fd < 0) return;
  ::poll(&hang_up, 1, kPatienceMs);
  ::close(hang_up.fd);
}

}  // namespace motord
