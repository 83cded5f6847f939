#include "train/cluster/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <system_error>

namespace boxilies {
namespace {

constexpr int kPollMilliseconds = 20;
constexpr int kMillisecondsToEnd = 3000;

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), command[0] + " can't be started");
  }
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = ::posix_spawnp(&id_, words[0], &files, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);

  ::close(ends[1]);
  if (error != 0) {
    ::close(ends[0]);
    throw std::system_error(error, std::generic_category(), command[0] + " can't be started");
  }
  socket_ = ends[0];
}

ChildProcess::~ChildProcess() {
  // A fork of this process may hold the socket too, so closing alone would not be noticed.
  ::shutdown(socket_, SHUT_RDWR);
  ::close(socket_);
  for (int waited = 0; ::waitpid(id_, nullptr, WNOHANG) == 0; waited += kPollMilliseconds) {
    if (waited >= kMillisecondsToEnd) ::kill(id_, SIGKILL);
    ::poll(nullptr, 0, kPollMilliseconds);
  }
}

void ChildProcess::send(std::string_view message) const {
  const std::uint64_t size = message.size();
  write({reinterpret_cast<const char*>(&size), sizeof size});
  write(message);
}

std::optional<std::string> ChildProcess::receive(const CancelCheck& check_cancelled) const {
  std::uint64_t size = 0;
  if (!read(reinterpret_cast<char*>(&size), sizeof size, check_cancelled)) return std::nullopt;
  std::string message(size, '\0');
  if (!read(message.data(), size, check_cancelled)) return std::nullopt;
  return message;
}

bool ChildProcess::read(char* out, std::size_t size, const CancelCheck& check_cancelled) const {
  for (std::size_t done = 0; done < size;) {
    check_cancelled();
    pollfd readable{.fd = socket_, .events = POLLIN};
    if (::poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t got = ::recv(socket_, out + done, size - done, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    done += got;
  }
  return true;
}

void ChildProcess::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

}  // namespace boxilies
