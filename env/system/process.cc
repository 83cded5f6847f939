#include "env/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>
#include <utility>

#include "env/base/cancel.h"
#include "env/base/error.h"

namespace boxilies {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

void add_own_variables(std::vector<std::string>& variables) {
  const auto given = std::ssize(variables);
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view variable = *own;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    if (std::none_of(variables.begin(), variables.begin() + given,
                     [&](const std::string& other) { return other.starts_with(name); })) {
      variables.emplace_back(variable);
    }
  }
}

}  // namespace

void Descriptor::reset(int number) {
  if (number_ >= 0) ::close(number_);
  number_ = number;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "a pipe can't be made");
  }
  reading.reset(ends[0]);
  writing.reset(ends[1]);
}

Process::Process(Setup setup) {
  add_own_variables(setup.variables);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (int stream = 0; stream < std::ssize(setup.streams); ++stream) {
    ::posix_spawn_file_actions_adddup2(&files, setup.streams[stream], stream);
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  ::posix_spawnattr_setpgroup(&attributes, setup.group);
  const int error =
      ::posix_spawnp(&id_, setup.command[0].c_str(), &files, &attributes,
                     pointers_to(setup.command).data(), pointers_to(setup.variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), setup.command[0] + " can't be started");
  }
}

Process::~Process() {
  if (wait(0)) return;
  ::kill(id_, SIGKILL);
  wait(60);
}

std::optional<int> Process::wait(double seconds) {
  for (const Stopwatch stopwatch; !status_; ::poll(nullptr, 0, 1)) {
    int status = 0;
    if (::waitpid(id_, &status, WNOHANG) != 0) status_ = status;
    if (status_ || stopwatch.seconds() >= seconds) break;
  }
  return status_;
}

std::vector<std::string> split_command(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (quote == 0 && (letter == ' ' || is_control(letter))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = command[i + 1];
    const bool may_escape = quote == 0 ? next != 0 : quote == '"' && (next == '"' || next == '\\');
    if (letter == '\\' && may_escape) {
      words.back() += command[++i];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw InputError("a quote is not closed");
  if (words.empty()) throw InputError("the command is missing");
  return words;
}

}  // namespace boxilies
