#include "train/run/run_folder.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include <ctime>
#include <ranges>
#include <system_error>

#include "agents/network/bot_file.h"
#include "env/base/disk.h"
#include "env/base/text.h"
#include "train/config/config_file.h"
#include "train/report/history.h"
#include "train/report/report.h"

namespace boxilies {
namespace {

constexpr const char* kDamagedSuffix = ".damaged";
constexpr std::array kRunFileNames = {kConfigFileName, kBotFileName, kMetricsFileName,
                                      kCheckpointFolderName, kReportFileName};
constexpr std::size_t kMaxMetricsBytes = std::size_t{1} << 30;

// False if it was there.
bool make_folder(const std::filesystem::path& path) {
  std::error_code error;
  const bool made = std::filesystem::create_directories(path, error);
  if (!error) return made;
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) {
    throw InputError("can't be a run's folder, because a file is in the way", {path});
  }
  throw std::system_error(error, path.string() + ": can't be made");
}

void move_aside(const std::filesystem::path& path, const char* suffix, const std::string& cause,
                const Notice& notice) {
  const std::filesystem::path name = unused_name(path, suffix);
  std::filesystem::rename(path, name);
  notice(
      fmt::format("{} {}, and is set aside as {}", path.string(), cause, name.filename().string()));
}

}  // namespace

RunFolder::RunFolder(std::filesystem::path path) : path_(std::move(path)), checkpoints_(path_) {
  make_folder(path_);
  lock_.emplace(path_, "trainer");
}

std::filesystem::path RunFolder::make_new(const std::string& label) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  const std::string stem =
      fmt::format("runs/{}-{:%Y%m%d-%H%M%S}", label, *::localtime_r(&now, &local));
  for (int attempt = 1;; ++attempt) {
    std::filesystem::path path = attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt);
    if (make_folder(path)) return path;
  }
}

bool RunFolder::holds_run(const std::filesystem::path& path) {
  return std::filesystem::exists(path / kConfigFileName) ||
         !CheckpointSeries(path).iterations().empty();
}

void RunFolder::check_unused(const std::optional<Weights>& initial) const {
  const char* advice = "";
  if (std::filesystem::exists(path_ / kBotFileName)) {
    advice = ", where --init can start from this bot";
  }
  if (holds_run(path_)) advice = ", or add --resume to go on with that run";
  for (const char* const name : kRunFileNames) {
    if (!std::filesystem::exists(path_ / name)) continue;
    throw InputError(
        fmt::format("{} already holds {}, and a run is never overwritten; choose another --out{}",
                    path_.string(), name, advice));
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

bool RunFolder::has_damaged_checkpoint() const {
  return std::filesystem::exists(checkpoints_.folder()) &&
         std::ranges::any_of(
             std::filesystem::directory_iterator(checkpoints_.folder()),
             [](const auto& entry) { return entry.path().extension() == kDamagedSuffix; });
}

bool RunFolder::has_bot_of_checkpoint(int last) const {
  const auto bot_in = [](const std::filesystem::path& path) -> std::optional<Weights> {
    try {
      return load_bot(path);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  const std::optional<Weights> bot = bot_in(path_);
  return bot && std::ranges::any_of(checkpoints_.iterations(), [&](int iteration) {
           return iteration <= last && bot_in(checkpoints_.path_of(iteration)) == bot;
         });
}

void RunFolder::copy_aside(const char* name, const Notice& notice) const {
  const std::filesystem::path copy = unused_name(path_ / name, kAsideSuffix);
  write_file(copy, read_file(path_ / name, kMaxMetricsBytes));
  notice(fmt::format("{} is written anew, and what it held is set aside as {}",
                     (path_ / name).string(), copy.filename().string()));
}

// In this order, a kill at any point loses nothing.
void RunFolder::rewind_to(int iteration, std::span<const CheckpointSeries::Damaged> damaged,
                          const Notice& notice) const {
  const std::vector<int> saved = checkpoints_.iterations();
  const bool bot_is_in_the_way =
      std::filesystem::exists(path_ / kBotFileName) && !has_bot_of_checkpoint(iteration);
  const bool loses_saved_work = bot_is_in_the_way || (!saved.empty() && saved[0] > iteration);
  const std::string rows = metrics();
  const std::string kept = rows_up_to(rows, iteration);
  if (has_unreadable_line(rows) || (loses_saved_work && kept != rows)) {
    copy_aside(kMetricsFileName, notice);
  }
  const std::string going_on = fmt::format("the run goes on from iteration {}", iteration);
  if (bot_is_in_the_way) {
    move_aside(path_ / kBotFileName, kAsideSuffix, "would be replaced when " + going_on, notice);
  }
  for (const auto& [path, cause] : damaged) {
    move_aside(path, kDamagedSuffix, fmt::format("is damaged ({}), so {}", cause, going_on),
               notice);
  }
  for (const std::vector<int> sound = checkpoints_.iterations();
       const int later : std::views::reverse(sound)) {
    if (later <= iteration) continue;
    move_aside(checkpoints_.path_of(later), kAsideSuffix, "would be replaced when " + going_on,
               notice);
  }
  write_file(path_ / kMetricsFileName, kept);
  // Any other draft is taken up by the next write of its file.
  make_folder(checkpoints_.folder());
  for (const auto& entry : std::filesystem::directory_iterator(checkpoints_.folder())) {
    if (entry.path().extension() == kUnfinishedSuffix) std::filesystem::remove(entry);
  }
}

std::optional<RunFolder::Best> RunFolder::best_checkpoint() const {
  const std::vector<int> whole = checkpoints_.whole_iterations();
  std::optional<Best> best;
  for_each_row(path_ / kMetricsFileName, [&](const HistoryRow& row) {
    if (!row.contains("elo") || std::ranges::count(whole, row.at("iteration")) == 0) return;
    const Best next = {static_cast<int>(row.at("iteration")),
                       row.contains("keeps_win_bare") ? row.at("keeps_win_bare") : 0,
                       row.at("elo")};
    if (!best || std::pair(next.keeps_win, next.elo) >= std::pair(best->keeps_win, best->elo)) {
      best = next;
    }
  });
  return best;
}

void RunFolder::append(const MetricsRow& row) const {
  append_file(path_ / kMetricsFileName, to_json(row) + "\n");
}

bool RunFolder::awaits_strength(int iteration) const {
  const std::string rows = metrics();
  const HistoryRow last = parse_row(rows.empty() ? "" : split_lines(rows).back());
  return !last.empty() && last.at("iteration") == iteration && !is_graded(last);
}

void RunFolder::add_strength(const Strength& strength) const {
  std::string rows = metrics();
  write_file(path_ / kMetricsFileName, rows.insert(rows.rfind('}'), strength_json(strength)));
  write_report(path_);
}

void RunFolder::save(const RunState& state) const {
  // A checkpoint must never be ahead of the rows.
  append_file(path_ / kMetricsFileName, "", true);
  checkpoints_.save(state);
  publish(state);
}

void RunFolder::publish(const RunState& state) const {
  save_bot(path_ / kBotFileName, state.learner.weights);
  const std::optional<Best> best = best_checkpoint();
  checkpoints_.prune(best ? std::optional(best->iteration) : std::nullopt);
  write_report(path_);
}

}  // namespace boxilies
