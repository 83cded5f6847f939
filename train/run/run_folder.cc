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
constexpr std::array kRunFileNames = {kConfigFileName,     kBotFileName,          kMetricsFileName,
                                      kInitialBotFileName, kCheckpointFolderName, "report.html"};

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

void RunFolder::check_unused() const {
  for (const char* const name : kRunFileNames) {
    if (!std::filesystem::exists(path_ / name)) continue;
    throw InputError(fmt::format(
        "{} already holds {}, and a run is never overwritten; choose another --out, or add "
        "--resume to go on with that run",
        path_.string(), name));
  }
}

void RunFolder::begin(const RunState& state) const {
  write_file(path_ / kConfigFileName, config_to_yaml(state.config));
  const std::filesystem::path metrics = path_ / kMetricsFileName;
  const std::string rows =
      std::filesystem::exists(metrics) ? read_file(metrics, kMaxBotFileBytes) : "";
  write_file(metrics, rows_up_to(rows, state.totals.iterations));
  // Any other draft is taken up by the next write of its file.
  make_folder(path_ / kCheckpointFolderName);
  for (const auto& entry : std::filesystem::directory_iterator(path_ / kCheckpointFolderName)) {
    if (entry.path().extension() == kUnfinishedSuffix) std::filesystem::remove(entry);
  }
}

void RunFolder::append(const MetricsRow& row) const {
  const std::filesystem::path metrics = path_ / kMetricsFileName;
  const std::uintmax_t size = std::filesystem::file_size(metrics);
  if (std::ofstream(metrics, std::ios::app) << to_json(row) + "\n" << std::flush) return;
  const int cause = errno;
  std::error_code ignored;
  std::filesystem::resize_file(metrics, size, ignored);
  throw std::system_error(cause, std::generic_category(), metrics.string() + ": can't be written");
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
