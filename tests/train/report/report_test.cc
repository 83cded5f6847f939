#include "train/report/report.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "env/io/text.h"
#include "env/system/disk.h"
#include "tests/support/temporary_folder.h"
#include "train/report/chart.h"

namespace boxilies {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string metrics_of(int rows, double pace = 1) {
  std::string text;
  for (int i = 1; i <= rows; ++i) {
    text +=
        fmt::format(R"({{"iteration": {}, "seconds": {}, "policy_loss": {})", i, i * pace, 3.0 / i);
    text += i % 10 == 0 ? R"(, "keeps_win_search": 0.987, "elo": 1234.4})"
                          "\n"
                        : "}\n";
  }
  return text;
}

History history_of(const std::string& metrics) {
  CondensedHistory history;
  for (const std::string_view line : split_lines(metrics)) {
    if (const HistoryRow row = parse_row(line); !row.empty()) history.add(row);
  }
  return history.rows();
}

class Report : public testing::Test {
 protected:
  void report(const std::string& metrics, const std::string& settings = "seed: 1\n") {
    write_file(folder_ / "config.yaml", settings);
    write_report(folder_ / "", history_of(metrics),
                 [](const std::string& note) { ADD_FAILURE() << note; });
  }
  std::string page() const { return read_file(folder_ / "report.html", 1 << 24); }

 private:
  TemporaryFolder folder_;
};

TEST_F(Report, ShowsWhatTheRowsHaveAndNothingElse) {
  report(metrics_of(25));
  for (const char* text : {"<dd>98.7%", "<dd>1234<", "Policy loss", "seed: 1", "Iteration 25"}) {
    EXPECT_THAT(page(), HasSubstr(text));
  }
  EXPECT_THAT(page(), Not(HasSubstr("Throughput")));
}

TEST_F(Report, SettingsStayText) {
  report(metrics_of(1), "name: </pre><script>&\n");
  EXPECT_THAT(page(), HasSubstr("&#60;/pre&#62;&#60;script&#62;&#38;"));
}

TEST_F(Report, FewFlatOrDamagedRowsStillPlot) {
  for (
      const char* metrics :
      {"", R"({"iteration": 0, "seconds": 0, "elo": 0, "samples_per_second": 0})",
       R"({"iteration": 1, "seconds": 1e-12, "elo": -5, "keeps_win_bare": 1, "value_loss": 1e-30})",
       "[1]\n{\"elo\": 3}\n{\"iteration\": 1, \"seconds\": 2, \"elo\": null}\n{\"iterat"}) {
    report(metrics);
    EXPECT_THAT(page(), Not(testing::ContainsRegex("[ \",>-](nan|inf)"))) << metrics;
  }
  EXPECT_THAT(page(), HasSubstr("Iteration 1, after 2.0 s"));
}

TEST_F(Report, ALongRunIsAveragedToFewPoints) {
  report(metrics_of(1000));
  const std::string html = page();
  const std::size_t from = html.rfind("<polyline");
  const std::string losses = html.substr(from, html.find('>', from) - from);
  EXPECT_THAT(std::ranges::count(losses, ','), testing::AllOf(testing::Gt(120), testing::Le(240)));
}

TEST(ReportHistory, ALongRunIsCondensedButForItsGradesAndItsLastRow) {
  std::string metrics;
  for (int i = 1; i <= 4800; ++i) {
    metrics += fmt::format("{{\"iteration\": {}, \"seconds\": {}{}{}}}\n", i, 2 * i,
                           i > 4 ? R"(, "value_loss": 3)" : "", i == 15 ? R"(, "elo": 7)" : "");
  }
  const History history = history_of(metrics);
  // The 14 rows before the grade, the grade, 4,784 rows in sixteens, and the last.
  ASSERT_EQ(history.size(), 1 + 1 + 299 + 1);
  EXPECT_EQ(history[0], (HistoryRow{{"iteration", 7.5}, {"seconds", 15}, {"value_loss", 3}}));
  EXPECT_EQ(history[1],
            (HistoryRow{{"iteration", 15}, {"seconds", 30}, {"value_loss", 3}, {"elo", 7}}));
  EXPECT_EQ(history.back().at("iteration"), 4800);
}

TEST(ReportChart, PutsPointsWhereItsAxesSay) {
  const History history = {{{"seconds", 0}, {"share", 0.4}}, {{"seconds", 600}, {"share", 1}}};
  const std::string html = chart_figure({"", "", Unit::kShare, {{"share", ""}}}, history);
  EXPECT_THAT(html, HasSubstr(R"(points="52.0,222.0 420.0,12.0 ")"));
  EXPECT_THAT(html, HasSubstr(R"(y="222.0">40%<)"));
  EXPECT_THAT(html, HasSubstr(R"(y="12.0">100%<)"));
  EXPECT_THAT(html, HasSubstr(R"(x="420.0" y="242">10 min<)"));
}

TEST(ReportChart, WritesFiguresShort) {
  EXPECT_EQ(format_figure(0.99996, Unit::kShare), "99.99%");
  EXPECT_EQ(format_figure(999'700, Unit::kCount), "1 M");
  EXPECT_EQ(format_figure(12'345, Unit::kCount), "12.3 k");
  EXPECT_EQ(format_figure(0.03125, Unit::kPlain), "0.0312");
  EXPECT_EQ(format_duration(36'000), "10.0 h");
}

}  // namespace
}  // namespace boxilies
