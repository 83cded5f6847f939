#include "train/sweep/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "env/system/seal.h"
#include "train/run/monitor.h"

namespace boxilies {
namespace {

std::vector<Estimate> column_of(const History& rows, const std::string& key) {
  std::vector<Estimate> column;
  for (const HistoryRow& row : rows) {
    if (row.contains(key)) column.push_back(estimate_in(row, key));
  }
  return column;
}

History finals_of(const SettingSummary& setting) {
  History rows;
  for (const RunSummary& run : setting.runs) {
    if (!run.final.empty()) rows.push_back(run.final);
  }
  return rows;
}

// Of the figures that the rows have.
Figures means_of(const History& rows) {
  Figures means;
  for (const auto& [key, label, unit] : kSweepFigures) {
    Estimate mean = mean_of_runs(column_of(rows, key));
    if (unit == Unit::kShare) {
      mean = {mean.value, std::max(mean.low, 0.0), std::min(mean.high, 1.0), mean.samples};
    }
    if (mean.samples > 0) means[key] = mean;
  }
  return means;
}

History mean_curve(const std::map<int, History>& grades, std::size_t runs) {
  History curve;
  for (const auto& [iteration, rows] : grades) {
    if (rows.size() != runs) continue;
    HistoryRow& point = curve.emplace_back(HistoryRow{
        {"iteration", iteration}, {"seconds", mean_of_runs(column_of(rows, "cpu_seconds")).value}});
    for (const auto& [key, mean] : means_of(rows)) {
      point.insert({{key, mean.value}, {key + "_low", mean.low}, {key + "_high", mean.high}});
    }
  }
  return curve;
}

SettingSummary summarise_setting(const Setting& setting,
                                 const std::map<std::string, std::string>& errors) {
  SettingSummary summary = {setting.name(), setting.values};
  std::map<int, History> grades;
  for (const PlannedRun& planned : setting.runs) {
    const std::filesystem::path& folder = *planned.request.out;
    RunSummary& run = summary.runs.emplace_back(RunSummary{folder.filename(), planned.config.seed});
    if (errors.contains(run.folder)) run.error = errors.at(run.folder);
    for_each_row(folder / kFinalGradeFileName, [&](const HistoryRow& row) { run.final = row; });
    if (run.final.empty()) continue;
    for_each_graded_row(folder / kMetricsFileName, [&](const HistoryRow& row) {
      grades[static_cast<int>(row.at("iteration"))].push_back(row);
    });
  }
  const History finals = finals_of(summary);
  summary.curve = mean_curve(grades, finals.size());
  summary.means = means_of(finals);
  return summary;
}

void compare(SettingSummary& setting, const SettingSummary& baseline) {
  const History own = finals_of(setting);
  const History others = finals_of(baseline);
  for (const SweepFigure& figure : kSweepFigures) {
    const Estimate difference =
        difference_of_runs(column_of(own, figure.key), column_of(others, figure.key));
    if (difference.samples > 0) setting.differences[figure.key] = difference;
  }
  const auto mean_margin = setting.differences.find(kSweepFigures[0].key);
  if (mean_margin == setting.differences.end()) {
    setting.verdict = "too few seeds to tell";
  } else if (is_noise(mean_margin->second)) {
    setting.verdict = "within noise";
  } else {
    setting.verdict = mean_margin->second.value > 0 ? "stronger" : "weaker";
  }
}

nlohmann::ordered_json interval_json(const Estimate& estimate) {
  const auto end = [&](double value) {
    return estimate.samples > 1 ? nlohmann::ordered_json(value) : nullptr;
  };
  return {{"value", estimate.value},
          {"low", end(estimate.low)},
          {"high", end(estimate.high)},
          {"samples", estimate.samples}};
}

}  // namespace

SweepSummary summarise_sweep(const std::vector<Setting>& settings,
                             const std::map<std::string, std::string>& errors) {
  SweepSummary summary;
  const TrainConfig& first = settings[0].runs[0].config;
  for (const Setting& setting : settings) {
    SettingSummary& own = summary.emplace_back(summarise_setting(setting, errors));
    const TrainConfig& config = setting.runs[0].config;
    if (summary.size() == 1) {
      own.verdict = "the baseline";
    } else if (!is_graded_alike(config.games, first.games)) {
      own.verdict = "of another game";
    } else {
      compare(own, summary[0]);
    }
  }
  return summary;
}

bool is_finished(const SweepSummary& summary) {
  return std::ranges::all_of(summary, [](const SettingSummary& setting) {
    return finals_of(setting).size() == setting.runs.size();
  });
}

std::string estimate_text(const Figures& estimates, const SweepFigure& figure) {
  if (!estimates.contains(figure.key)) return "not measured";
  const auto [value, low, high, samples] = estimates.at(figure.key);
  if (samples < 2) return format_figure(value, figure.unit);
  return fmt::format("{} ({} to {})", format_figure(value, figure.unit),
                     format_figure(low, figure.unit), format_figure(high, figure.unit));
}

nlohmann::ordered_json json_of(const SweepSummary& summary) {
  using Json = nlohmann::ordered_json;
  Json settings = Json::array();
  for (const SettingSummary& setting : summary) {
    Json json = {{"name", setting.name}, {"values", Json::object()}, {"verdict", setting.verdict}};
    for (const auto& [key, value] : setting.values) json["values"][key] = value;
    for (const auto& [key, mean] : setting.means) json[key] = interval_json(mean);
    json["differences"] = Json::object();
    for (const auto& [key, difference] : setting.differences) {
      (json["differences"][key] = interval_json(difference))["noise"] = is_noise(difference);
    }
    for (const auto& [folder, seed, final, error] : setting.runs) {
      Json& run = json["runs"].emplace_back(
          Json{{"folder", folder}, {"seed", seed}, {"finished", !final.empty()}});
      if (!error.empty()) run["error"] = error;
      for (const SweepFigure& figure : kSweepFigures) {
        if (final.contains(figure.key)) run[figure.key] = final.at(figure.key);
      }
    }
    settings.push_back(json);
  }
  const Json json = {{"format", kSummaryFormat},
                     {"seal", kBlankSeal},
                     {"finished", is_finished(summary)},
                     {"settings", settings}};
  return Json::parse(sealed(summary_file_of(json), kSummaryFormat));
}

std::string summary_file_of(const nlohmann::ordered_json& json) {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string text_of(const SweepSummary& summary) {
  std::string text = "Means over the seeds, with 95% intervals:\n";
  for (const SettingSummary& setting : summary) {
    text += fmt::format("\n{}: {}\n", printable(setting.name), setting.verdict);
    for (const SweepFigure& figure : kSweepFigures) {
      if (!setting.means.contains(figure.key)) continue;
      std::string line =
          fmt::format("  {:<28}{}", figure.label, estimate_text(setting.means, figure));
      if (const auto found = setting.differences.find(figure.key);
          found != setting.differences.end()) {
        line =
            fmt::format("{:<58}  difference {}{}", line, estimate_text(setting.differences, figure),
                        is_noise(found->second) ? ", noise" : "");
      }
      text += line + "\n";
    }
    for (const RunSummary& run : setting.runs) {
      if (!run.error.empty()) text += fmt::format("  Seed {} failed: {}\n", run.seed, run.error);
    }
  }
  return text;
}

}  // namespace boxilies
