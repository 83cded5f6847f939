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
  if (key.ends_with("_low") || key.ends_with("_high")) return "strength_intervals/" + key;
  if (key.starts_with("keeps_win") || key == "elo" || key.starts_with("lead")) {
    return "strength/" + key;
  }
  if (key.ends_with("_loss") || key.ends_with("_error")) return "loss/" + key;
  return (key.ends_with("_per_second") ? "throughput/" : "progress/") + key;
}

std::string scalar(const std::string& tag, double value) {
  return protobuf::bytes(
      kSummaryValue,
      protobuf::bytes(kValueTag, tag) + protobuf::real(kValueScalar, static_cast<float>(value)));
}

std::string summary_event(double seconds, double step, const std::string& scalars) {
  return event_record(protobuf::real(kEventWallTime, seconds) +
                      protobuf::integer(kEventStep, static_cast<std::int64_t>(step)) +
                      protobuf::bytes(kEventSummary, scalars));
}

}  // namespace

std::string events_header(double unix_seconds) {
  return event_record(protobuf::real(kEventWallTime, unix_seconds) +
                      protobuf::bytes(kEventFileVersion, "brain.Event:2"));
}

std::string event_of(const HistoryRow& row, double start) {
  const double time =
      row.contains("unix_seconds") ? row.at("unix_seconds") : start + row.at("seconds");
  std::string scalars;
  for (const auto& [key, value] : row) {
    if (key != "iteration" && key != "unix_seconds") scalars += scalar(scalar_tag(key), value);
  }
  std::string events = summary_event(time, row.at("iteration"), scalars);
  if (!row.contains("lead") || !row.contains("games")) return events;
  return events + summary_event(time, is_untrained(row) ? 0 : row.at("games"),
                                scalar("strength_by_games/lead", row.at("lead")));
}

}  // namespace boxilies
