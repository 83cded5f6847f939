#include "env/system/disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "env/base/error.h"
#include "env/system/process.h"

namespace boxilies {
namespace {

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
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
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
