#include "train/cluster/child_process.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

namespace boxilies {
namespace {

constexpr int kPollMilliseconds = 20;
constexpr double kSecondsToEnd = 3;

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), command[0] + " can't be started");
  }
  socket_.reset(ends[0]);
  const Descriptor far_end(ends[1]);
  process_.emplace(Process::Setup{std::move(command), {ends[1], STDERR_FILENO, STDERR_FILENO}});
}

ChildProcess::~ChildProcess() {
  // A fork of this process may hold the socket too, so closing alone would not be noticed.
  ::shutdown(socket_.number(), SHUT_RDWR);
  if (process_) process_->wait(kSecondsToEnd);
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
    pollfd readable{.fd = socket_.number(), .events = POLLIN};
    if (::poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t got = ::recv(socket_.number(), out + done, size - done, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    done += got;
  }
  return true;
}

void ChildProcess::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

}  // namespace boxilies
