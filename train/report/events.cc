#include "train/report/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <optional>

#include "env/io/protobuf.h"
#include "env/system/disk.h"
#include "env/system/output.h"
#include "train/run/files.h"
#include "train/run/metrics.h"

namespace boxilies {
namespace {

using protobuf::little_endian;

// The few fields of TensorBoard's event.proto and summary.proto that scalars need.
constexpr int kEventWallTime = 1;
constexpr int kEventStep = 2;
constexpr int kEventFileVersion = 3;
constexpr int kEventSummary = 5;
constexpr int kEventSessionLog = 7;
constexpr int kSessionStatus = 1;
constexpr int kStatusStart = 1;
constexpr int kSummaryValue = 1;
constexpr int kValueTag = 1;
constexpr int kValueScalar = 2;

// Its steps are games, and those of all other scalars iterations.
constexpr const char* kMarginByGames = "strength_by_games/lead";
constexpr std::size_t kMostUnwrittenBytes = 1 << 16;

std::string with_masked_checksum(const std::string& bytes) {
  return bytes + little_endian<std::uint32_t>(std::rotr(checksum(bytes), 15) + 0xa282ead8);
}

std::string event_record(const std::string& event) {
  return with_masked_checksum(little_endian<std::uint64_t>(event.size())) +
         with_masked_checksum(event);
}

// TensorBoard groups its charts by what comes before the slash.
std::string scalar_tag(const std::string& key) {
  if (!is_standard_metric(key)) return (key.starts_with("loss_") ? "loss/" : "own/") + key;
  if (key.starts_with(kScorePrefix)) return "opponents/" + key;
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

std::string step_event(double seconds, double step, int field, const std::string& content) {
  return event_record(protobuf::real(kEventWallTime, seconds) +
                      protobuf::integer(kEventStep, static_cast<std::int64_t>(step)) +
                      protobuf::bytes(field, content));
}

// TensorBoard reads them in the order of their names.
std::filesystem::path events_path(const std::filesystem::path& folder, int number) {
  return folder /
         (number == 1 ? kEventsFileName : fmt::format("{}.{:06}", kEventsFileName, number));
}

// The iteration up to which this file and those before it go. Nothing if it doesn't say.
std::optional<int> last_iteration_in(const std::filesystem::path& path) {
  constexpr std::size_t kStepStart = 10;  // After the time and the step's own key.
  std::optional<int> last;
  std::ifstream file(path, std::ios::binary);
  for (std::string head(12, 0), event; file.read(head.data(), std::ssize(head));) {
    std::uint64_t size = 0;
    std::memcpy(&size, head.data(), sizeof size);
    if (head != with_masked_checksum(head.substr(0, sizeof size)) || size > kMostUnwrittenBytes) {
      break;
    }
    event.resize(size + 4);
    if (!file.read(event.data(), std::ssize(event))) break;
    if (size <= kStepStart || event[kStepStart - 1] != kEventStep << 3) continue;
    std::string_view rest = std::string_view(event).substr(kStepStart);
    const auto step = static_cast<int>(protobuf::take_varint(rest));
    if (rest.starts_with(kEventSessionLog << 3 | 2)) {
      last = std::max(0, step - 1);
    } else if (rest.find(kMarginByGames) == std::string_view::npos) {
      last = step;
    }
  }
  return last;
}

}  // namespace

EventLog::EventLog(std::filesystem::path run_folder, int iteration)
    : folder_(std::move(run_folder)) {
  int files = 0;
  while (std::filesystem::exists(events_path(folder_, files + 1))) ++files;
  std::optional<int> last;
  for (; files > 0 && !last; --files) last = last_iteration_in(events_path(folder_, files));
  has_earlier_files_ = last.has_value();
  first_step_ = std::min(last.value_or(0), iteration) + 1;
  is_due_ = last > iteration;
}

void EventLog::add(const HistoryRow& row) {
  // The rows of format version 1 may have no time of their own.
  const bool is_dated = row.contains("unix_seconds");
  if (start_ == 0 && is_dated) start_ = row.at("unix_seconds") - row.at("seconds");
  const double time = is_dated ? row.at("unix_seconds") : start_ + row.at("seconds");
  const bool is_new = row.at("iteration") >= first_step_;
  if (is_new) {
    std::string scalars;
    for (const auto& [key, value] : row) {
      if (key != "iteration" && key != "unix_seconds") scalars += scalar(scalar_tag(key), value);
    }
    unwritten_ += step_event(time, row.at("iteration"), kEventSummary, scalars);
    is_due_ = true;
  }
  if (row.contains("lead") && row.contains("games")) {
    // Taking steps back takes those of this scalar too, however early their iteration.
    const double games = is_untrained(row) ? 0 : row.at("games");
    if (is_new || games >= first_step_) {
      unwritten_ += step_event(time, games, kEventSummary, scalar(kMarginByGames, row.at("lead")));
    }
  }
  if (unwritten_.size() > kMostUnwrittenBytes) flush();
}

void EventLog::flush() {
  if (!is_due_) return;
  if (!path_.empty()) {
    append_file(path_, unwritten_);
  } else {
    std::string head = event_record(protobuf::real(kEventWallTime, start_) +
                                    protobuf::bytes(kEventFileVersion, "brain.Event:2"));
    // One of TensorBoard's readers passes over the first that it meets.
    for (int times = has_earlier_files_ ? 2 : 0; times > 0; --times) {
      head += step_event(start_, first_step_ == 1 ? 0 : first_step_, kEventSessionLog,
                         protobuf::integer(kSessionStatus, kStatusStart));
    }
    int number = 1;
    while (std::filesystem::exists(events_path(folder_, number))) ++number;
    while (!put_new_file(events_path(folder_, number), head + unwritten_)) ++number;
    path_ = events_path(folder_, number);
  }
  unwritten_.clear();
  is_due_ = false;
}

}  // namespace boxilies
