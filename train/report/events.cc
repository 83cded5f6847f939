#include <bit>
#include <cstdint>

#include "agents/export/protobuf.h"
#include "env/base/disk.h"
#include "train/report/report.h"

namespace boxilies {
namespace {

using protobuf::little_endian;

// The few fields of TensorBoard's event.proto and summary.proto that scalars need.
constexpr int kEventWallTime = 1;
constexpr int kEventStep = 2;
constexpr int kEventFileVersion = 3;
constexpr int kEventSummary = 5;
constexpr int kSummaryValue = 1;
constexpr int kValueTag = 1;
constexpr int kValueScalar = 2;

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

std::string events_header() {
  return event_record(protobuf::bytes(kEventFileVersion, "brain.Event:2"));
}

std::string event_of(const HistoryRow& row) {
  std::string summary;
  for (const auto& [key, value] : row) {
    if (key == "iteration") continue;
    summary +=
        protobuf::bytes(kSummaryValue, protobuf::bytes(kValueTag, scalar_tag(key)) +
                                           protobuf::real(kValueScalar, static_cast<float>(value)));
  }
  const auto step = static_cast<std::int64_t>(row.at("iteration"));
  return event_record(protobuf::real(kEventWallTime, row.at("seconds")) +
                      protobuf::integer(kEventStep, step) +
                      protobuf::bytes(kEventSummary, summary));
}

}  // namespace boxilies
