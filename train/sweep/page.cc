#include <fmt/format.h>

#include <ranges>

#include "env/io/text.h"
#include "train/report/report.h"
#include "train/sweep/summary.h"

namespace boxilies {
namespace {

// All settings' curves as one history, with each one's number before its keys.
History joined_curves(const SweepSummary& summary) {
  History joined;
  for (std::size_t index = 0; index < summary.size(); ++index) {
    for (const HistoryRow& point : summary[index].curve) {
      HistoryRow& row = joined.emplace_back(point);
      for (const auto& [key, value] : point) row[fmt::format("{}/{}", index, key)] = value;
    }
  }
  return joined;
}

std::string curves_section(const SweepSummary& summary) {
  std::vector<Chart> charts;
  for (const SweepFigure& figure : kSweepFigures | std::views::take(kSweepFigures.size() - 1)) {
    Chart& chart = charts.emplace_back(
        Chart{.title = figure.label, .unit = figure.unit, .skips_untrained = true});
    for (const SettingSummary& setting : summary) {
      chart.series.push_back(
          {fmt::format("{}/{}", chart.series.size(), figure.key), escaped_html(setting.name)});
    }
  }
  const std::string section = chart_section("Against CPU time", charts, joined_curves(summary));
  return section.empty() ? ""
                         : section +
                               "<p>Means of the grades at the milestones, with 95% intervals over "
                               "the seeds. The time "
                               "is that of playing and learning, on all threads together.</p>\n";
}

std::string cell_of(const Figures& estimates, const SweepFigure& figure, bool is_difference) {
  const auto found = estimates.find(figure.key);
  const bool is_quiet = found == estimates.end() || (is_difference && is_noise(found->second));
  return fmt::format(
      "<td{}>{}{}", is_quiet ? R"( class="quiet")" : "",
      replaced(estimate_text(estimates, figure), {{" (", "<small>"}, {")", "</small>"}}),
      is_quiet && found != estimates.end() ? "noise" : "");
}

std::string table_of(const SweepSummary& summary, bool of_differences) {
  std::string rows;
  for (const SettingSummary& setting : summary) {
    if (of_differences && setting.differences.empty()) continue;
    rows += "<tr><th>" + escaped_html(setting.name);
    if (!of_differences) rows += "<td>" + setting.verdict;
    for (const SweepFigure& figure : kSweepFigures) {
      rows += cell_of(of_differences ? setting.differences : setting.means, figure, of_differences);
    }
    rows += "\n";
  }
  std::string head = of_differences ? "<tr><th>Setting" : "<tr><th>Setting<th>By its mean margin";
  for (const SweepFigure& figure : kSweepFigures) head.append("<th>").append(figure.label);
  return rows.empty()
             ? ""
             : fmt::format("<div class=\"table\"><table>{}\n{}</table></div>\n", head, rows);
}

std::string differences_section(const SweepSummary& summary) {
  const std::string table = table_of(summary, true);
  if (table.empty()) return "";
  return fmt::format(
      "<h2>Differences from {}</h2>\n{}<p>A difference is noise if its interval holds 0. Of those "
      "that are truly 0, one in twenty still shows, so try a close result again with other "
      "seeds.</p>\n",
      escaped_html(summary[0].name), table);
}

std::string runs_section(const SweepSummary& summary) {
  std::string items;
  for (const SettingSummary& setting : summary) {
    for (const auto& [folder, seed, final, error] : setting.runs) {
      // A folder's name has only letters, digits and . _ -
      items += final.empty()
                   ? fmt::format("<li>{}: {}\n", folder,
                                 error.empty() ? "not finished" : escaped_html(error))
                   : fmt::format("<li><a href=\"{0}/{1}\">{0}</a>\n", folder, kReportFileName);
    }
  }
  return "<h2>Runs</h2>\n<ul>" + items + "</ul>\n";
}

}  // namespace

std::string sweep_page(const std::string& name, const SweepSummary& summary) {
  return html_page(
      "sweep", name,
      fmt::format("Settings: {}. Seeds of each: {}.{}", summary.size(), summary[0].runs.size(),
                  is_finished(summary) ? "" : " Only the runs that have finished count."),
      "<h2>At the end</h2>\n" + table_of(summary, false) +
          "<p>Means over the seeds, with 95% intervals. All bots met the same positions and "
          "openings. "
          "The mean margin is the bare network's, in stones, over a careful player.</p>\n" +
          differences_section(summary) + curves_section(summary) + runs_section(summary));
}

}  // namespace boxilies
