#include "train/run/run_folder.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <ranges>
#include <system_error>

#include "agents/io/bot_file.h"
#include "env/io/text.h"
#include "env/system/disk.h"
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

// Format version 1 wrote each file as NAME.unfinished, and a kill could leave that.
void remove_old_drafts(const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path whole = folder / entry.path().stem();
    if (entry.path().extension() == ".unfinished" && RunFolder::is_file_of_run(whole)) {
      std::filesystem::remove(entry);
    }
  }
}

}  // namespace

RunFolder::RunFolder(std::filesystem::path path) : path_(std::move(path)), checkpoints_(path_) {
  make_folder(path_);
  lock_ = claim_folder(path_, "trainer");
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

bool RunFolder::is_file_of_run(const std::filesystem::path& path) {
  const std::filesystem::path file =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  const std::filesystem::path folder = file.parent_path();
  if (file.filename() == kBotFileName || file.filename() == kInitialBotFileName) {
    return std::filesystem::exists(folder / kMetricsFileName) && holds_run(folder);
  }
  const auto number = static_cast<int>(parse_whole_number(file.stem().string()).value_or(0));
  return CheckpointSeries(folder.parent_path()).path_of(number) == file &&
         std::filesystem::exists(folder.parent_path() / kMetricsFileName);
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

void RunFolder::write_config(const TrainConfig& config, const IsOwn& is_own,
                             const Notice& notice) const {
  put_file(path_ / kConfigFileName, config_to_yaml(config), is_own, InTheWay::set_aside(notice));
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

RunFolder::Rows RunFolder::take_up(std::string_view metrics, int last, int unchanged) {
  history_ = {};
  events_.emplace(path_, unchanged);
  Rows rows;
  const std::vector<std::string_view> lines = split_lines(metrics);
  for (const std::string_view& line : lines) {
    const HistoryRow row = parse_row(line);
    if (row.empty()) {
      // A kill may have cut the last one short.
      const bool is_torn =
          &line == &lines.back() && !metrics.ends_with('\n') && line.starts_with('{');
      rows.has_other_text = rows.has_other_text || !is_torn;
    } else if (row.at("iteration") <= last) {
      rows.kept.append(line).append("\n");
      history_.add(row);
      events_->add(row);
    }
  }
  events_->flush();
  return rows;
}

// In this order, a kill at any point loses nothing.
void RunFolder::rewind_to(int iteration, std::span<const CheckpointSeries::Damaged> damaged,
                          const Notice& notice) {
  const std::vector<int> saved = checkpoints_.iterations();
  const bool bot_is_in_the_way =
      std::filesystem::exists(path_ / kBotFileName) && !has_bot_of_checkpoint(iteration);
  const bool loses_saved_work = bot_is_in_the_way || (!saved.empty() && saved[0] > iteration);
  const std::string rows = metrics();
  const auto [kept, has_other_text] = take_up(rows, iteration, iteration);
  const auto put_rows = [&](const std::string& text, const IsOwn& is_own) {
    put_file(path_ / kMetricsFileName, text, is_own, InTheWay::set_aside(notice));
  };
  if (has_other_text || (loses_saved_work && kept != rows)) put_rows(rows, never_own);
  const std::string going_on = fmt::format("the run goes on from iteration {}", iteration);
  if (bot_is_in_the_way) {
    set_aside(path_ / kBotFileName, "would be replaced when " + going_on, notice);
  } else if (std::filesystem::exists(path_ / kBotFileName)) {
    is_own_bot_ = holds_exactly(read_tensor_bytes(path_ / kBotFileName));
  }
  for (const auto& [path, cause] : damaged) {
    set_aside(path, fmt::format("is damaged ({}), so {}", cause, going_on), notice, kDamagedSuffix);
  }
  for (const std::vector<int> sound = checkpoints_.iterations();
       const int later : std::views::reverse(sound)) {
    if (later <= iteration) continue;
    set_aside(checkpoints_.path_of(later), "would be replaced when " + going_on, notice);
  }
  if (kept != rows || rows.empty()) put_rows(kept, holds_exactly(rows));
  make_folder(checkpoints_.folder());
  for (const std::filesystem::path& folder : {path_, checkpoints_.folder()}) {
    clear_drafts(folder);
    remove_old_drafts(folder);
  }
}

std::optional<RunFolder::Best> RunFolder::best_checkpoint() const {
  const std::vector<int> whole = checkpoints_.whole_iterations();
  std::optional<Best> best;
  for (const HistoryRow& row : history_.rows()) {
    if (!row.contains("elo") || std::ranges::count(whole, row.at("iteration")) == 0) continue;
    const Best next = {static_cast<int>(row.at("iteration")),
                       row.contains("keeps_win_bare") ? row.at("keeps_win_bare") : 0,
                       row.at("elo")};
    if (!best || std::pair(next.keeps_win, next.elo) >= std::pair(best->keeps_win, best->elo)) {
      best = next;
    }
  }
  return best;
}

void RunFolder::append(const MetricsRow& row) {
  const std::string line = to_json(row);
  append_file(path_ / kMetricsFileName, line + "\n");
  // As a resume would read it.
  if (const HistoryRow read = parse_row(line); !read.empty()) {
    history_.add(read);
    events_->add(read);
    events_->flush();
  }
}

bool RunFolder::awaits_strength(int iteration) const {
  const HistoryRow& last = history_.last();
  return !last.empty() && last.at("iteration") == iteration && !is_graded(last);
}

void RunFolder::add_strength(const Strength& strength) {
  std::string rows = metrics();
  const IsOwn is_own = holds_exactly(rows);
  rows.insert(rows.rfind('}'), strength_json(strength));
  const auto last = static_cast<int>(history_.last().at("iteration"));
  take_up(rows, last, last - 1);
  put_file(path_ / kMetricsFileName, rows, is_own, InTheWay::set_aside(noting()));
  write_report(path_, history_.rows(), noting());
}

void RunFolder::add_metrics(const OwnMetrics& metrics, bool is_published) {
  const std::string more = own_metrics_json(metrics) + "}\n";
  replace_end_of_file(path_ / kMetricsFileName, 2, more);
  const HistoryRow& last = history_.last();
  HistoryRow row = parse_row(
      fmt::format(R"({{"iteration": {}, "seconds": {}, "unix_seconds": {}{})", last.at("iteration"),
                  last.at("seconds"), last.at("unix_seconds"), more));
  events_->add(row);
  events_->flush();
  history_.add_to_last(std::move(row));
  if (is_published) write_report(path_, history_.rows(), noting());
}

void RunFolder::save(const RunState& state) {
  // A checkpoint must never be ahead of the rows.
  append_file(path_ / kMetricsFileName, "", true);
  checkpoints_.save(state, noting());
  publish(state);
}

void RunFolder::publish(const RunState& state) {
  const std::string bot = serialize(to_tensor_file(state.learner.weights));
  put_file(path_ / kBotFileName, bot, is_own_bot_, InTheWay::set_aside(noting()));
  is_own_bot_ = holds_exactly(bot);
  const std::optional<Best> best = best_checkpoint();
  checkpoints_.prune(best ? std::optional(best->iteration) : std::nullopt);
  write_report(path_, history_.rows(), noting());
}

}  // namespace boxilies
