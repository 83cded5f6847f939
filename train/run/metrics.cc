#include "train/run/metrics.h"

#include <fmt/format.h>

#include "env/file/text.h"
#include "train/report/history.h"

namespace boxilies {

std::string to_json(const MetricsRow& row) {
  const Totals& totals = row.totals;
  std::string json = fmt::format(
      R"({{"iteration": {}, "seconds": {:.3f}, "games": {}, "positions": {}, "steps": {}, )"
      R"("simulations": {}, "simulations_per_second": {:.0f})",
      totals.iterations, totals.seconds, totals.games, totals.positions, row.steps,
      totals.simulations, row.simulations_per_second);
  const auto add = [&](const char* key, std::optional<double> value) {
    if (value) json += fmt::format(R"(, "{}": {:.6g})", key, *value);
  };
  if (row.losses) {
    add("samples_per_second", row.samples_per_second);
    add("learning_rate", row.learning_rate);
    add("policy_loss", row.losses->policy);
    add("value_loss", row.losses->value);
    add("margin_error", row.losses->margin_error);
  }
  if (row.strength) {
    add("keeps_win_bare", row.strength->keeps_win_bare);
    add("keeps_win_search", row.strength->keeps_win_search);
    add("elo", row.strength->elo);
  }
  return json + "}";
}

std::string rows_up_to(std::string_view metrics, int last) {
  std::string kept;
  for (const std::string_view line : split_lines(metrics)) {
    const History row = parse_history(line);
    if (!row.empty() && row[0].at("iteration") <= last) kept.append(line).append("\n");
  }
  return kept;
}

}  // namespace boxilies
