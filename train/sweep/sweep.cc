#include "train/sweep/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "env/system/disk.h"
#include "env/system/file_lock.h"
#include "env/system/seal.h"
#include "env/system/thread_pool.h"
#include "train/config/config_file.h"
#include "train/run/memory.h"

namespace boxilies {
namespace {

// A run's own effort follows its length. Here all must meet the same positions and openings.
constexpr double kCurveEffort = 0.5;
constexpr double kFinalEffort = 2;
constexpr double kSecondsBetweenReports = 30;

// Seed by seed, so that a sweep which is cut short has some of each setting.
std::vector<PlannedRun> unfinished_runs(const std::vector<Setting>& settings) {
  std::vector<PlannedRun> runs;
  const SweepSummary summary = summarise_sweep(settings);
  for (std::size_t seed = 0; seed < settings[0].runs.size(); ++seed) {
    for (std::size_t i = 0; i < settings.size(); ++i) {
      if (summary[i].runs[seed].final.empty()) runs.push_back(settings[i].runs[seed]);
    }
  }
  return runs;
}

constexpr const char* kSweepReport = "sweep report";

// Whether the summary in the folder has no finished run that these settings lack. Throws InputError
// if it or the report is not of a sweep over the same keys.
bool covers_earlier_summary(const std::filesystem::path& folder,
                            const std::vector<Setting>& settings) {
  const std::filesystem::path path = folder / kSummaryFileName;
  if (!std::filesystem::exists(path) ||
      read_start(path, 100).find(kSummaryFormat) == std::string::npos) {
    for (const char* const name : {kSummaryFileName, kReportFileName}) {
      if (!std::filesystem::exists(folder / name) || is_sealed_for(kSweepReport)(folder / name)) {
        continue;
      }
      throw InputError("no sweep wrote this, and it would be replaced; choose another --out",
                       {folder / name});
    }
    return !std::filesystem::exists(folder / kReportFileName);
  }
  std::set<std::string> keys;
  std::set<std::string> runs;
  for (const Setting& setting : settings) {
    for (const auto& [key, value] : setting.values) keys.insert(key);
    for (const PlannedRun& run : setting.runs) runs.insert(run.request.out->filename());
  }
  bool covers = true;
  try {
    const auto summary = nlohmann::json::parse(read_file(path, SIZE_MAX));
    for (const auto& setting : summary.at("settings")) {
      std::set<std::string> earlier;
      for (const auto& entry : setting.at("values").items()) earlier.insert(entry.key());
      for (const auto& run : setting.at("runs")) {
        if (run.at("finished") != true || runs.contains(run.at("folder"))) continue;
        covers = false;
        if (earlier == keys) continue;
        throw InputError(
            fmt::format(
                "this is of another sweep, which varies {}; choose another --out",
                earlier.empty() ? "only the seed" : fmt::format("{}", fmt::join(earlier, ", "))),
            {path});
      }
    }
  } catch (const nlohmann::json::exception&) {
    return false;
  }
  return covers;
}

class Sweep {
 public:
  Sweep(std::filesystem::path folder, std::vector<Setting> settings, const SweepObserver& observer)
      : folder_(std::move(folder)),
        lock_(claim_folder(folder_, "sweep")),
        settings_(std::move(settings)),
        observer_(observer),
        replaces_summary_(covers_earlier_summary(folder_, settings_)),
        runs_(unfinished_runs(settings_)),
        total_(settings_.size() * settings_[0].runs.size()),
        ended_(total_ - runs_.size()) {}

  SweepSummary run() {
    publish();
    const int cores = thread_count(settings_[0].runs[0].config);
    const int count = static_cast<int>(runs_.size());
    const int at_once = runs_at_once(cores);
    observer_.progress(fmt::format("Sweeping in {}: {} of {} runs to go, {} at a time",
                                   folder_.string(), count, total_, at_once));
    try {
      ThreadPool(at_once).run_checked(
          count,
          [&](int index, int /*thread*/) {
            // The last few take the cores that the others leave.
            const int wave = std::min(at_once, count - index / at_once * at_once);
            attempt(runs_[index], (cores + wave - 1) / wave);
          },
          observer_.check_cancelled);
    } catch (const Cancelled&) {
      return publish();
    }
    return publish();
  }

 private:
  int runs_at_once(int cores) const {
    // Models would share Python, and PyTorch's random numbers.
    if (settings_[0].runs[0].request.make_backend) return 1;
    double most = std::min<double>(cores, static_cast<double>(runs_.size()));
    const auto available = memory_available();
    for (const PlannedRun& run : runs_) {
      most = std::min(most, available / memory_needed(run.config, *backend_of(run.config)));
    }
    return std::max(1, static_cast<int>(most));
  }

  void attempt(const PlannedRun& run, int threads) {
    const std::string name = run.request.out->filename();
    std::string ending;
    try {
      ending = fmt::format("margin {:+.2f}", grade(train_whole(run, threads)).mean_margin.value);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      ending = "failed: " + (errors_[name] = error.what());
    }
    const std::scoped_lock lock(mutex_);
    observer_.progress(fmt::format("{} of {}  {}  {}", ++ended_, total_, name, ending));
    since_report_ = {};
    publish();
  }

  TrainResult train_whole(PlannedRun run, int threads) {
    const std::string name = run.request.out->filename();
    run.request.overrides.push_back(
        single_setting("threads", std::to_string(threads), "--threads"));
    run.request.grading_effort = kCurveEffort;
    // A time limit holds for the whole run, however often it is resumed.
    const Stopwatch stopwatch;
    double seconds_before = 0;
    const auto is_out_of_time = [&] {
      return run.config.time_limit > 0 && seconds_before > 0 &&
             seconds_before + stopwatch.seconds() > run.config.time_limit;
    };
    const TrainResult result = train(
        run.request,
        {.notice =
             [&](const std::string& text) {
               const std::scoped_lock lock(mutex_);
               if (!text.starts_with("threads ")) observer_.notice(name + ": " + text);
             },
         .started = [&](auto&, auto&, const Totals& totals) { seconds_before = totals.seconds; },
         .progress =
             [&](const MetricsRow& row) {
               report(name, row.totals.iterations, run.config.iterations);
             },
         .check_cancelled =
             [&] {
               observer_.check_cancelled();
               if (is_out_of_time()) throw Cancelled();
             }});
    if (result.ending == TrainEnding::kStopped && !is_out_of_time()) throw Cancelled();
    return result;
  }

  // Its file marks the run as ended.
  Strength grade(const TrainResult& result) {
    const Strength strength =
        RunMonitor(result.config.games, kFinalEffort, observer_.check_cancelled)
            .measure(result.learner.weights, *result.backend, false);
    const Totals& totals = result.totals;
    const std::scoped_lock lock(mutex_);
    put_file(
        result.folder / kFinalGradeFileName,
        fmt::format(R"({{"iteration": {}, "seconds": {:.3f}, "cpu_seconds": {:.3f}{}}})"
                    "\n",
                    totals.iterations, totals.seconds, totals.cpu_seconds, strength_json(strength)),
        never_own, InTheWay::set_aside(observer_.notice));
    return strength;
  }

  void report(const std::string& name, int iteration, int iterations) {
    const std::scoped_lock lock(mutex_);
    if (since_report_.seconds() < kSecondsBetweenReports) return;
    since_report_ = {};
    observer_.progress(fmt::format("{} of {}  {} is at iteration {} of {}", ended_, total_, name,
                                   iteration, iterations));
  }

  SweepSummary publish() {
    SweepSummary summary = summarise_sweep(settings_, errors_);
    const std::string figures = summary_file_of(json_of(summary));
    const std::string page =
        sealed(sweep_page(std::filesystem::canonical(folder_).filename(), summary), kSweepReport);
    const auto is_own = [&](const char* purpose) {
      return replaces_summary_ ? is_sealed_for(purpose) : never_own;
    };
    const std::array<OutputFile, 2> files = {{{kSummaryFileName, figures, is_own(kSummaryFormat)},
                                              {kReportFileName, page, is_own(kSweepReport)}}};
    put_files(folder_, files, InTheWay::set_aside(observer_.notice));
    replaces_summary_ = true;
    return summary;
  }

  std::filesystem::path folder_;
  std::unique_ptr<FileLock> lock_;
  std::vector<Setting> settings_;
  const SweepObserver& observer_;
  bool replaces_summary_;
  std::vector<PlannedRun> runs_;
  std::size_t total_;
  std::mutex mutex_;  // For the rest.
  std::size_t ended_;
  std::map<std::string, std::string> errors_;
  Stopwatch since_report_;
};

}  // namespace

SweepSummary run_sweep(const SweepRequest& request, const SweepObserver& observer) {
  std::vector<Setting> settings = plan_sweep(request);
  const std::filesystem::path& folder = *request.shared.out;
  check_writable_folder(folder);
  std::filesystem::create_directories(folder);
  return Sweep(folder, std::move(settings), observer).run();
}

}  // namespace boxilies
