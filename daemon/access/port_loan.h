#pragma once

#include <cstdint>

namespace motord {

// A dashboard only borrows its port: two motors may have adjacent API ports, and the second must
// start whichever came first. It asks for the port on an abstract Unix socket, which like the port
// belongs to the network namespace and ends with its process.
class PortLoan {
 public:
  explicit PortLoan(std::uint16_t port);
  PortLoan(const PortLoan&) = delete;
  PortLoan& operator=(const PortLoan&) = delete;
  ~PortLoan();  // Tells whoever asked that the port is free.

  // Whether a process of this user or of root has asked. It does not block.
  [[nodiscard]] bool is_recalled();

  // Asks the dashboard that has this port, if one does, and waits a few seconds for it to leave.
  static void recall(std::uint16_t port);

 private:
  int listener_;
  int asker_ = -1;
};

}  // namespace motord
