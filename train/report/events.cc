#include "train/report/events.h"

#include <array>
#include <bit>
#include <cstdint>

#include "env/file/disk.h"

namespace boxilies {
namespace {

// The few fields of TensorBoard's event.proto and summary.proto that scalars need, each as its
// protobuf key: the field's number times eight, plus its wire type.
constexpr char kEventWallTime = 1 * 8 + 1;
constexpr char kEventStep = 2 * 8 + 0;
constexpr char kEventFileVersion = 3 * 8 + 2;
constexpr char kEventSummary = 5 * 8 + 2;
constexpr char kSummaryValue = 1 * 8 + 2;
constexpr char kValueTag = 1 * 8 + 2;
constexpr char kValueScalar = 2 * 8 + 5;

template <typename Number>
std::string little_endian(Number number) {
  static_assert(std::endian::native == std::endian::little);
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.begin(), bytes.end()};
}

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string sized_field(char key, const std::string& bytes) {
  return key + varint(bytes.size()) + bytes;
}

std::string with_masked_checksum(const std::string& bytes) {
  return bytes + little_endian<std::uint32_t>(std::rotr(checksum(bytes), 15) + 0xa282ead8);
}

std::string event_record(const std::string& event) {
  return with_masked_checksum(little_endian<std::uint64_t>(event.size())) +
         with_masked_checksum(event);
}

// TensorBoard groups its charts by what comes before the slash.
std::string scalar_tag(const std::string& key) {
  if (key.starts_with("keeps_win") || key == "elo") return "strength/" + key;
  if (key.ends_with("_loss") || key.ends_with("_error")) return "loss/" + key;
  return (key.ends_with("_per_second") ? "throughput/" : "progress/") + key;
}

}  // namespace

std::string tensorboard_events(const History& history) {
  std::string file = event_record(sized_field(kEventFileVersion, "brain.Event:2"));
  for (const HistoryRow& row : history) {
    std::string summary;
    for (const auto& [key, value] : row) {
      if (key == "iteration") continue;
      summary += sized_field(kSummaryValue, sized_field(kValueTag, scalar_tag(key)) + kValueScalar +
                                                little_endian(static_cast<float>(value)));
    }
    const auto step = static_cast<std::int64_t>(row.at("iteration"));
    file += event_record(kEventWallTime + little_endian(row.at("seconds")) + kEventStep +
                         varint(step) + sized_field(kEventSummary, summary));
  }
  return file;
}

}  // namespace boxilies
