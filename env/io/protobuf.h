#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

// Writes Protocol Buffers. A message is its fields, one after another.
namespace boxilies::protobuf {

inline std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

inline std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

inline std::string integer(int field, std::int64_t value) {
  return varint(field << 3) + varint(value);
}

template <typename Number>
std::string little_endian(Number number) {
  static_assert(std::endian::native == std::endian::little);
  const auto letters = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {letters.begin(), letters.end()};
}

inline std::string real(int field, double value) {
  return varint(field << 3 | 1) + little_endian(value);
}

inline std::string real(int field, float value) {
  return varint(field << 3 | 5) + little_endian(value);
}

// Text, bytes or a message.
inline std::string bytes(int field, std::string_view value) {
  return (varint(field << 3 | 2) + varint(value.size())).append(value);
}

}  // namespace boxilies::protobuf
