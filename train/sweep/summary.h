#pragma once

#include <array>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "evaluate/statistics/estimate.h"
#include "train/report/chart.h"
#include "train/sweep/plan.h"

// What the runs of a sweep say together.
namespace boxilies {

// In the sweep's folder, and in that of each run that has ended.
inline constexpr const char* kSummaryFileName = "summary.json";
inline constexpr const char* kFinalGradeFileName = "final.json";

// The `format` of the summary.
inline constexpr const char* kSummaryFormat = "boxilies-sweep-1";

struct SweepFigure {
  const char* key;
  const char* label;
  Unit unit;
};
// The first decides a setting's verdict.
inline constexpr std::array<SweepFigure, 5> kSweepFigures = {{
    {"lead", "Mean margin", Unit::kPlain},
    {"keeps_win_bare", "Keeps the win, bare", Unit::kShare},
    {"keeps_win_search", "Keeps the win, with search", Unit::kShare},
    {"elo", "Elo", Unit::kPlain},
    {"cpu_seconds", "CPU seconds", Unit::kPlain},
}};

// By their keys.
using Figures = std::map<std::string, Estimate>;

struct RunSummary {
  std::string folder;  // Its name.
  std::int64_t seed = 0;
  HistoryRow final;  // Empty until it has ended.
  std::string error;
};

struct SettingSummary {
  std::string name;
  std::vector<std::pair<std::string, std::string>> values;
  std::vector<RunSummary> runs;
  // Over the runs that have ended. One run gives no interval.
  Figures means;
  // From the first setting, if both have two such runs of one game.
  Figures differences;
  // The mean of each grade that they all have, with its CPU time as "seconds".
  History curve;
  std::string verdict;
};
using SweepSummary = std::vector<SettingSummary>;

// From the runs' files. `errors` are by folder name.
SweepSummary summarise_sweep(const std::vector<Setting>& settings,
                             const std::map<std::string, std::string>& errors = {});
bool is_finished(const SweepSummary& summary);
inline bool is_noise(const Estimate& difference) {
  return difference.low <= 0 && difference.high >= 0;
}

// With its interval; "not measured" if there is none of that key.
std::string estimate_text(const Figures& estimates, const SweepFigure& figure);
// Its `seal` is that of summary_file_of() it, for the purpose kSummaryFormat.
nlohmann::ordered_json json_of(const SweepSummary& summary);
std::string summary_file_of(const nlohmann::ordered_json& json);
std::string text_of(const SweepSummary& summary);
// An html_page().
std::string sweep_page(const std::string& name, const SweepSummary& summary);

}  // namespace boxilies
