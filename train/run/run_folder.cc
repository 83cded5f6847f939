#include "train/run/run_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <fstream>
#include <system_error>

#include "agents/network/bot_file.h"
#include "env/file/disk.h"
#include "train/config_file.h"
#include "train/report/report.h"

namespace boxilies {
namespace {

constexpr const char* kMetricsFileName = "metrics.jsonl";
constexpr const char* kCheckpointFolderName = "checkpoints";
constexpr std::array kRunFileNames = {kConfigFileName, kBotFileName, kMetricsFileName,
                                      kCheckpointFolderName, "report.html"};
constexpr std::size_t kMaxMetricsBytes = std::size_t{1} << 30;

// False if it was there.
bool make_folder(const std::filesystem::path& path) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(path, error);
  if (!error) return made;
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError(path.string() + ": can't be a run's folder, because a file is in the way");
  }
  throw std::system_error(error, path.string() + ": can't be made");
}

void flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

RunFolder::RunFolder(std::filesystem::path path)
    : path_(std::move(path)), checkpoints_(path_ / kCheckpointFolderName) {
  make_folder(path_);
  lock_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (lock_ < 0) {
    throw std::system_error(errno, std::generic_category(), path_.string() + ": can't be opened");
  }
  // Some network file systems have no locks. That is no reason not to train there.
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(lock_);
    throw InputError(path_.string() + ": another trainer is using this folder");
  }
}

RunFolder::~RunFolder() { ::close(lock_); }

std::filesystem::path RunFolder::make_new(const std::string& label) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y%m%d-%H%M%S", ::localtime_r(&now, &local));
  const std::string stem = fmt::format("runs/{}-{}", label, time.data());
  for (int attempt = 1;; ++attempt) {
    std::filesystem::path path = attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt);
    if (make_folder(path)) return path;
  }
}

bool RunFolder::holds_run(const std::filesystem::path& path) {
  return std::filesystem::exists(path / kConfigFileName) ||
         !CheckpointSeries(path / kCheckpointFolderName).files().empty();
}

void RunFolder::check_unused(const std::optional<Weights>& initial) const {
  for (const char* const name : kRunFileNames) {
    if (!std::filesystem::exists(path_ / name)) continue;
    throw InputError(fmt::format(
        "{} already holds {}, and a run is never overwritten; choose another --out, or add "
        "--resume to go on with that run",
        path_.string(), name));
  }
  // A run that was killed as it began may have left just this.
  if (const std::optional<Weights> found = initial_bot(); found && found != initial) {
    throw InputError(fmt::format("{} already holds another {}; choose another --out",
                                 path_.string(), kInitialBotFileName));
  }
}

std::optional<Weights> RunFolder::initial_bot() const {
  const std::filesystem::path path = path_ / kInitialBotFileName;
  return std::filesystem::exists(path) ? std::optional(load_bot(path)) : std::nullopt;
}

std::string RunFolder::metrics() const {
  const std::filesystem::path path = path_ / kMetricsFileName;
  return std::filesystem::exists(path) ? read_file(path, kMaxMetricsBytes) : "";
}

void RunFolder::write_config(const TrainConfig& config) const {
  write_file(path_ / kConfigFileName, config_to_yaml(config));
}

void RunFolder::rewind_to(int iteration) const {
  write_file(path_ / kMetricsFileName, rows_up_to(metrics(), iteration));
  // Any other draft is taken up by the next write of its file.
  make_folder(path_ / kCheckpointFolderName);
  for (const auto& entry : std::filesystem::directory_iterator(path_ / kCheckpointFolderName)) {
    if (entry.path().extension() == kUnfinishedSuffix) std::filesystem::remove(entry);
  }
}

void RunFolder::append(const MetricsRow& row) const {
  const std::filesystem::path path = path_ / kMetricsFileName;
  std::error_code ignored;
  const std::uintmax_t size = std::filesystem::file_size(path, ignored);
  if (std::ofstream(path, std::ios::app) << to_json(row) + "\n" << std::flush) return;
  const int cause = errno;
  std::filesystem::resize_file(path, size, ignored);
  throw std::system_error(cause, std::generic_category(), path.string() + ": can't be written");
}

bool RunFolder::awaits_strength(int iteration) const {
  return boxilies::awaits_strength(metrics(), iteration);
}

void RunFolder::add_strength(const Strength& strength) const {
  write_file(path_ / kMetricsFileName, with_strength(metrics(), strength));
  write_report(path_);
}

void RunFolder::save(const RunState& state) const {
  // A checkpoint must never be ahead of the rows.
  flush_to_disk(path_ / kMetricsFileName);
  checkpoints_.save(state);
  publish(state);
}

void RunFolder::publish(const RunState& state) const {
  save_bot(path_ / kBotFileName, state.learner.weights);
  checkpoints_.prune();
  write_report(path_);
}

}  // namespace boxilies
