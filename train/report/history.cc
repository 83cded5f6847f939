#include "train/report/history.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace boxilies {

History parse_history(std::string_view metrics) {
  // Far above any real figure, and safe to turn into a whole number or a float.
  constexpr double kLargest = 1e18;
  History history;
  while (!metrics.empty()) {
    const std::size_t end = std::min(metrics.find('\n'), metrics.size() - 1) + 1;
    const auto line = nlohmann::json::parse(metrics.substr(0, end), nullptr, false);
    metrics.remove_prefix(end);
    if (!line.is_object()) continue;
    HistoryRow row;
    for (const auto& [key, value] : line.items()) {
      if (value.is_number() && std::abs(value.get<double>()) < kLargest) row[key] = value;
    }
    if (row.contains("iteration") && row.contains("seconds")) history.push_back(std::move(row));
  }
  return history;
}

}  // namespace boxilies
