#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace boxilies {

// The numbers of one line of metrics.jsonl. Each has "iteration" and "seconds".
using HistoryRow = std::map<std::string, double, std::less<>>;
using History = std::vector<HistoryRow>;

inline bool is_graded(const HistoryRow& row) {
  return row.contains("keeps_win_search") || row.contains("elo");
}

// Leaves out what can't be plotted: damaged lines, and values that are not numbers.
History parse_history(std::string_view metrics);

// The same from a file, with one row in memory at a time. A missing file has none. Throws
// InputError if it can't be read.
void for_each_row(const std::filesystem::path& metrics,
                  const std::function<void(const HistoryRow&)>& visit);

// Those rows, with neighbours averaged down to a few hundred, so that a run's memory doesn't grow
// with its length. Graded rows and the last one stay as they are.
History condensed_history(const std::filesystem::path& metrics);

}  // namespace boxilies
