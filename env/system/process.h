#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace boxilies {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }
  void reset(int number = -1);

 private:
  int number_;
};

// Throws std::system_error.
struct Pipe {
  Pipe();

  Descriptor reading;
  Descriptor writing;
};

// Another program, started without a shell and outside this one's process group, so that Ctrl-C
// doesn't reach it.
class Process {
 public:
  struct Setup {
    std::vector<std::string> command;
    std::array<int, 3> streams;          // Its standard input, output and error.
    std::vector<std::string> variables;  // NAME=value, on top of this program's.
    pid_t group = 0;                     // 0: a new one.
  };

  // Throws std::system_error if it can't be started.
  explicit Process(Setup setup);
  // Kills it if it still runs.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  // Its status, as waitpid() gives it, if it ends within `seconds`.
  std::optional<int> wait(double seconds);

 private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

// Splits at spaces, but not within quotes or after a backslash. Nothing is expanded. Throws
// InputError.
std::vector<std::string> split_command(const std::string& command);

}  // namespace boxilies
