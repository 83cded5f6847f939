#include "train/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "env/io/embedded_file.h"
#include "env/io/text.h"
#include "env/system/disk.h"
#include "env/system/seal.h"
#include "train/run/files.h"
#include "train/run/metrics.h"
#include "train/run/monitor.h"

namespace boxilies {

// The style sheet, which the build embeds.
std::span<const EmbeddedFile> report_assets();

namespace {

constexpr std::size_t kLargestSettings = std::size_t{1} << 30;
constexpr const char* kRunReport = "run report";

struct Headline {
  const char* key;
  const char* label;
  Unit unit;
};

constexpr std::array<Headline, 6> kHeadlines = {{
    {"lead", "Mean margin over a careful player, bare", Unit::kPlain},
    {"keeps_win_search", "Keeps the win, with search", Unit::kShare},
    {"keeps_win_bare", "Keeps the win, bare network", Unit::kShare},
    {"elo", "Elo above random play, bare", Unit::kPlain},
    {"games", "Games of self-play", Unit::kCount},
    {"simulations", "Simulations", Unit::kCount},
}};

std::string headline_tiles(const History& history) {
  std::string html;
  for (const Headline& headline : kHeadlines) {
    const auto last = std::find_if(history.rbegin(), history.rend(), [&](const HistoryRow& row) {
      return row.contains(headline.key);
    });
    if (last == history.rend()) continue;
    const auto figure = [&](const std::string& suffix) {
      return format_figure(last->at(headline.key + suffix), headline.unit);
    };
    const std::string key = headline.key;
    const bool has_range = last->contains(key + "_low") && last->contains(key + "_high");
    html += fmt::format(
        "<div><dt>{}</dt><dd>{}{}</dd></div>", headline.label, figure(""),
        has_range ? "<small>" + figure("_low") + " to " + figure("_high") + "</small>" : "");
  }
  return "<dl>" + html + "</dl>\n";
}

std::string grades_table(const History& history) {
  std::string rows;
  for (const HistoryRow& row : history) {
    if (!is_graded(row)) continue;
    rows += fmt::format("<tr><td>{:.0f}<td>{}", row.at("iteration"),
                        format_duration(row.at("seconds")));
    for (const Headline& column : kHeadlines) {
      rows += "<td>";
      rows += row.contains(column.key) ? format_figure(row.at(column.key), column.unit) : "";
    }
    rows += "\n";
  }
  if (rows.empty()) return "";
  std::string head = "<tr><th>Iteration<th>Time";
  for (const Headline& column : kHeadlines) head.append("<th>").append(column.label);
  return fmt::format(
      "<details><summary>Every grade as a table</summary><table>{}\n{}</table></details>\n", head,
      rows);
}

std::string strength_section(const History& history) {
  const Chart keeps_win = {
      "Keeps the win",
      "Where there are both winning and losing moves, how often the bot picks a winning one. The "
      "exact solver judges, so on a board beyond it these are positions of the late game.",
      Unit::kShare,
      {{"keeps_win_search", fmt::format("with {} simulations", kMonitorSimulations)},
       {"keeps_win_bare", "bare network"}}};
  const Chart rating = {"Rating",
                        "Of the bare network, from matches with varied openings and from both "
                        "seats. Random play stands at 0.",
                        Unit::kPlain,
                        {{"elo", "Elo"}},
                        true};
  const Chart mean_margin = {
      "Mean margin over a careful player",
      "The bare network's mean margin in stones, from the untrained network on. "
      "Bands are 95% confidence intervals.",
      Unit::kPlain,
      {{"lead", "margin"}}};
  const Chart margin_by_games = {
      .title = "Mean margin by games",
      .caption = "The same against the games of self-play, which don't depend on the machine.",
      .series = mean_margin.series,
      .by_games = true};
  const Chart later_margin = {.title = "Mean margin, enlarged",
                              .caption = "Without the untrained network.",
                              .series = mean_margin.series,
                              .skips_untrained = true};
  std::vector<Chart> boards;
  for (int side = 1; side <= kMaxBoardSide; ++side) {
    boards.push_back({fmt::format("Mean margin on {0}×{0}", side),
                      "With standard sets of stones.",
                      Unit::kPlain,
                      {{fmt::format("lead_{0}x{0}", side), "margin"}}});
    boards.back().skips_untrained = true;
  }
  const std::string by_board = chart_section("By board", boards, history);
  return chart_section("Strength", {mean_margin, later_margin, margin_by_games, keeps_win, rating},
                       history) +
         grades_table(history) + by_board +
         (by_board.empty() ? ""
                           : "<p>Under Strength, the margin is the mean of these, and the other "
                             "figures are for the smallest board.</p>\n");
}

std::string unseen_section(const History& history) {
  const auto beside = [](const std::string& key, const std::string& title, const char* caption,
                         Unit unit) {
    return Chart{.title = title,
                 .caption = caption,
                 .unit = unit,
                 .series = {{key, "seen"}, {key + "_unseen", "unseen"}},
                 .skips_untrained = true};
  };
  if (std::ranges::none_of(history,
                           [](const HistoryRow& row) { return row.contains("lead_unseen"); })) {
    return "";
  }
  return chart_section(
      "Seen and unseen games",
      {beside("lead", "Mean margin",
              "Of the bare network over a careful player: in the games that the run learns from, "
              "and in the rest of their distribution.",
              Unit::kPlain),
       beside("keeps_win_bare", "Keeps the win, bare network", "The intervals count games.",
              Unit::kShare),
       beside("keeps_win_search", "Keeps the win, with search",
              "The figures above and below are for the seen games.", Unit::kShare)},
      history);
}

std::string learning_section(const History& history) {
  const auto plain = [](const char* key, const char* title, const char* caption) {
    return Chart{title, caption, Unit::kPlain, {{key, "latest"}}};
  };
  return chart_section(
      "Learning",
      {plain("policy_loss", "Policy loss", "How far the network's moves are from the search's."),
       plain("value_loss", "Value loss", "How badly it predicts the result."),
       plain("margin_error", "Margin error", "The error of the expected margin, in stones."),
       plain("learning_rate", "Learning rate", "The size of the optimiser's steps.")},
      history);
}

std::string own_sections(const History& history) {
  std::set<std::string> keys;
  for (const HistoryRow& row : history) {
    for (const auto& [key, value] : row) keys.insert(key);
  }
  std::vector<Chart> scores;
  std::vector<Chart> own;
  for (const std::string& key : keys) {
    if (key.starts_with(kScorePrefix)) {
      scores.push_back(
          {"Score against " + escaped_html(key.substr(std::string_view(kScorePrefix).size())),
           "In the run's own games, with its search, its noise and its random openings.",
           Unit::kShare,
           {{key, "latest"}}});
    } else if (!is_standard_metric(key)) {
      own.push_back({escaped_html(key),
                     key.starts_with("loss_") ? "A term of your loss." : "From your callback.",
                     Unit::kPlain,
                     {{key, "latest"}}});
    }
  }
  return chart_section("Opponents", scores, history) +
         chart_section("Your own metrics", own, history);
}

std::string throughput_section(const History& history) {
  const auto rate = [](const char* key, const char* title, const char* caption) {
    return Chart{title, caption, Unit::kCount, {{key, "latest"}}, true};
  };
  return chart_section("Throughput",
                       {rate("simulations_per_second", "Self-play", "Simulations a second."),
                        rate("samples_per_second", "Learner", "Training samples a second.")},
                       history);
}

}  // namespace

std::string escaped_html(const std::string& text) {
  return replaced(
      text, {{"&", "&#38;"}, {"<", "&#60;"}, {">", "&#62;"}, {"\"", "&#34;"}, {"'", "&#39;"}});
}

std::string chart_section(const char* title, const std::vector<Chart>& charts,
                          const History& history) {
  std::string figures;
  for (const Chart& chart : charts) figures += chart_figure(chart, history);
  if (figures.empty()) return "";
  return fmt::format("<h2>{}</h2>\n<div class=\"charts\">\n{}</div>\n", title, figures);
}

std::string html_page(const char* kind, const std::string& name, const std::string& subtitle,
                      const std::string& body) {
  return fmt::format(R"(<!doctype html>
<!-- {5} -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{1} · Boxilies {0} report</title>
<style>
{2}</style>
<main>
<header><p>Boxilies {0} report</p><h1>{1}</h1><p>{3}</p></header>
{4}</main>
</html>
)",
                     kind, escaped_html(name), report_assets().front().content, subtitle, body,
                     kBlankSeal);
}

void write_report(const std::filesystem::path& run_folder, const History& history,
                  const Notice& notice) {
  const std::string settings = read_file(run_folder / kConfigFileName, kLargestSettings);
  const std::string progress =
      history.empty()
          ? "No iteration has finished yet."
          : fmt::format("Iteration {:.0f}, after {} of training.", history.back().at("iteration"),
                        format_duration(history.back().at("seconds")));
  const std::string page = html_page(
      "training", std::filesystem::canonical(run_folder).filename(), progress,
      headline_tiles(history) + unseen_section(history) + strength_section(history) +
          learning_section(history) + own_sections(history) + throughput_section(history) +
          "<h2>Settings</h2>\n<pre>" + escaped_html(settings) + "</pre>\n");
  put_file(run_folder / kReportFileName, sealed(page, kRunReport), is_sealed_for(kRunReport),
           InTheWay::set_aside(notice));
}

}  // namespace boxilies
