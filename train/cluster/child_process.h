#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "env/base/cancel.h"
#include "env/system/process.h"

namespace boxilies {

// A program that exchanges messages with this one over its standard input, which is a socket. Each
// message follows its length, 8 bytes in this machine's order. The program has its own process
// group, so Ctrl-C doesn't reach it, and what it prints goes to standard error.
class ChildProcess {
 public:
  // Throws std::system_error if it can't be started.
  explicit ChildProcess(std::vector<std::string> command);
  // Closes the socket, and kills the program unless it then ends soon.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Does nothing if the program has ended.
  void send(std::string_view message) const;
  // Nothing if the program has ended.
  std::optional<std::string> receive(const CancelCheck& check_cancelled) const;

 private:
  bool read(char* out, std::size_t size, const CancelCheck& check_cancelled) const;
  void write(std::string_view bytes) const;

  Descriptor socket_;
  std::optional<Process> process_;
};

}  // namespace boxilies
