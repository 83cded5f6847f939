#include "env/base/disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "env/base/error.h"
#include "env/base/process.h"

namespace boxilies {
namespace {

Descriptor open_file(const std::filesystem::path& path, int flags) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

bool write_all(const Descriptor& file, std::string_view bytes, bool syncs) {
  if (file.number() < 0) return false;
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return !syncs || ::fsync(file.number()) == 0;
}

// 0 for what has none, such as a pipe.
std::size_t known_size(const std::filesystem::path& path) {
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  return no_size ? 0 : size;
}

// kCrcTables[n][b] is the checksum of byte b followed by n zero bytes.
constexpr auto kCrcTables = [] {
  constexpr std::uint32_t kCastagnoli = 0x82f63b78;
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int step = 0; step < 8; ++step) crc = (crc >> 1) ^ ((crc & 1) * kCastagnoli);
      table[byte] = crc;
    }
  }
  return tables;
}();

}  // namespace

std::string read_start(const std::filesystem::path& path, std::size_t most) {
  const auto unreadable = [&] {
    return InputError("can't be read: " + std::generic_category().message(errno), {path});
  };
  const Descriptor file = open_file(path, O_RDONLY);
  if (file.number() < 0) throw unreadable();
  std::string bytes;
  bytes.reserve(std::min(known_size(path), most));
  std::array<char, 1 << 16> block;
  while (bytes.size() < most) {
    const ssize_t got =
        ::read(file.number(), block.data(), std::min(block.size(), most - bytes.size()));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw unreadable();
    if (got > 0) bytes.append(block.data(), got);
  }
  return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  if (known_size(path) <= limit) {
    std::string bytes = read_start(path, std::max(limit, limit + 1));
    if (bytes.size() <= limit) return bytes;
  }
  throw InputError(fmt::format("larger than the limit of {} bytes", limit), {path});
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path draft = path.string().append(kUnfinishedSuffix);
  if (!write_all(open_file(draft, O_WRONLY | O_CREAT | O_TRUNC), bytes, true) ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    throw std::system_error(cause, std::generic_category(), path.string() + ": can't be written");
  }
  // Makes the new name survive a power cut. Some file systems can't, and that is no error.
  const Descriptor folder = open_file(path.has_parent_path() ? path.parent_path() : ".", O_RDONLY);
  if (folder.number() >= 0) ::fsync(folder.number());
}

void append_file(const std::filesystem::path& path, std::string_view bytes, bool syncs) {
  const std::size_t size = known_size(path);
  if (write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND), bytes, syncs)) return;
  const int cause = errno;
  std::ignore = ::truncate(path.c_str(), static_cast<off_t>(size));
  throw std::system_error(cause, std::generic_category(), path.string() + ": can't be written");
}

std::filesystem::path unused_name(const std::filesystem::path& path, const char* suffix) {
  std::filesystem::path name = path.string() + suffix;
  for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(name)); ++number) {
    name = fmt::format("{}.{}{}", path.string(), number, suffix);
  }
  return name;
}

std::filesystem::path nearest_existing_folder(const std::filesystem::path& folder) {
  std::filesystem::path above = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(above)) above = above.parent_path();
  if (std::filesystem::is_directory(above)) return above;
  throw InputError(above.string() + " is not a folder: it is a file");
}

void check_writable_folder(const std::filesystem::path& folder) {
  if (::access(nearest_existing_folder(folder).c_str(), W_OK | X_OK) == 0) return;
  throw std::system_error(errno, std::generic_category(), folder.string() + ": can't be written");
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far) {
  std::uint32_t crc = ~so_far;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) crc ^= kCrcTables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (const char byte : bytes) {
    crc = (crc >> 8) ^ kCrcTables[0][(crc ^ static_cast<std::uint8_t>(byte)) & 0xff];
  }
  return ~crc;
}

}  // namespace boxilies
