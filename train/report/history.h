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
  return row.contains("keeps_win_search") || row.contains("elo") || row.contains("lead");
}

// Whether the row's grades are of the network that the run began with. Nothing is learned in the
// first iteration.
inline bool is_untrained(const HistoryRow& row) { return row.at("iteration") == 1; }

// Empty for a damaged line. Values that are not numbers are left out.
HistoryRow parse_row(std::string_view line);

// The sound rows of a file, with one in memory at a time. A missing file has none. Throws
// InputError if it can't be read.
void for_each_row(const std::filesystem::path& metrics,
                  const std::function<void(const HistoryRow&)>& visit);

// Those rows, with neighbours averaged down to a few hundred, so that a run's memory doesn't grow
// with its length. Graded rows and the last one stay as they are.
History condensed_history(const std::filesystem::path& metrics);

}  // namespace boxilies
