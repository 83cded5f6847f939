#include "train/run/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace boxilies {
namespace {

std::string figure_json(const std::string& key, double value) {
  return fmt::format(R"(, "{}": {:.6g})", key, value);
}

std::string estimate_json(const std::string& key, const Estimate& estimate) {
  if (estimate.samples == 0) return "";
  return figure_json(key, estimate.value) + figure_json(key + "_low", estimate.low) +
         figure_json(key + "_high", estimate.high);
}

}  // namespace

bool is_standard_metric(std::string_view key) {
  constexpr std::array kKeys = {"iteration",
                                "seconds",
                                "games",
                                "positions",
                                "steps",
                                "simulations",
                                "simulations_per_second",
                                "cpu_seconds",
                                "unix_seconds",
                                "samples_per_second",
                                "learning_rate",
                                "policy_loss",
                                "value_loss",
                                "margin_error",
                                "lead",
                                "elo"};
  return std::ranges::count(kKeys, key) > 0 || key.starts_with("keeps_win_") ||
         key.starts_with("lead_") || key.starts_with("elo_") || key.starts_with(kScorePrefix);
}

std::string own_metrics_json(const OwnMetrics& metrics) {
  std::string json;
  for (const auto& [key, value] : metrics) {
    if (std::isfinite(value)) {
      json += fmt::format(", {}: {:.9g}", nlohmann::json(key).dump(), value);
    }
  }
  return json;
}

std::string strength_json(const Strength& strength) {
  std::string board_margins;
  for (const auto& [side, mean_margin] : strength.board_margins) {
    board_margins += estimate_json(fmt::format("lead_{0}x{0}", side), mean_margin);
  }
  return estimate_json("keeps_win_bare", strength.keeps_win_bare) +
         estimate_json("keeps_win_search", strength.keeps_win_search) +
         estimate_json("elo", strength.elo) + estimate_json("lead", strength.mean_margin) +
         board_margins + estimate_json("keeps_win_bare_unseen", strength.unseen_keeps_win_bare) +
         estimate_json("keeps_win_search_unseen", strength.unseen_keeps_win_search) +
         estimate_json("lead_unseen", strength.unseen_margin);
}

std::string to_json(const MetricsRow& row) {
  const Totals& totals = row.totals;
  std::string json = fmt::format(
      R"({{"iteration": {}, "seconds": {:.3f}, "games": {}, "positions": {}, "steps": {}, )"
      R"("simulations": {}, "simulations_per_second": {:.0f})",
      totals.iterations, totals.seconds, totals.games, totals.positions, row.steps,
      totals.simulations, row.simulations_per_second);
  json += fmt::format(R"(, "cpu_seconds": {:.3f}, "unix_seconds": {:.3f})", totals.cpu_seconds,
                      row.unix_seconds);
  if (row.losses) {
    json += figure_json("samples_per_second", row.samples_per_second);
    json += figure_json("learning_rate", row.learning_rate);
    json += figure_json("policy_loss", row.losses->policy);
    json += figure_json("value_loss", row.losses->value);
    if (const double error = row.losses->margin_error; !std::isnan(error)) {
      json += figure_json("margin_error", error);
    }
  }
  if (row.strength) json += strength_json(*row.strength);
  return json + own_metrics_json(row.own) + "}";
}

}  // namespace boxilies
