#include "env/system/seal.h"

#include <fmt/format.h>

#include <cstdint>
#include <utility>

#include "env/system/disk.h"

namespace boxilies {
namespace {

constexpr std::string_view kSealLabel = kBlankSeal.substr(0, kBlankSeal.find(':') + 1);
constexpr std::size_t kSealWithinBytes = 512;

}  // namespace

std::uint32_t fingerprint(std::string bytes, std::uint32_t so_far) {
  std::erase(bytes, '\r');
  return checksum(bytes, so_far);
}

std::string sealed(std::string bytes, std::string_view purpose) {
  const std::size_t place = bytes.find(kSealLabel);
  bytes.replace(place, kBlankSeal.size(), kBlankSeal);
  const std::uint32_t sum = fingerprint(bytes, checksum(purpose));
  return bytes.replace(place, kBlankSeal.size(), fmt::format("{}{:08x}", kSealLabel, sum));
}

IsOwn is_sealed_for(std::string purpose) {
  return [purpose = std::move(purpose)](const std::filesystem::path& path) {
    if (read_start(path, kSealWithinBytes).find(kSealLabel) == std::string::npos) return false;
    const std::string bytes = read_file(path, SIZE_MAX);
    return sealed(bytes, purpose) == bytes;
  };
}

}  // namespace boxilies
