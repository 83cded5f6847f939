#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace boxilies {

// The numbers of one line of metrics.jsonl. Each has "iteration" and "seconds".
using HistoryRow = std::map<std::string, double, std::less<>>;
using History = std::vector<HistoryRow>;

// Leaves out what can't be plotted: damaged lines, and values that are not numbers.
History parse_history(std::string_view metrics);

}  // namespace boxilies
