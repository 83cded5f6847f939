#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "evaluate/statistics/estimate.h"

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

// A figure that the row has, with its interval. One that has no interval is its own ends.
inline Estimate estimate_in(const HistoryRow& row, const std::string& key) {
  const auto end = [&](const char* suffix) {
    return row.at(row.contains(key + suffix) ? key + suffix : key);
  };
  return {row.at(key), end("_low"), end("_high")};
}

// Empty for a damaged line. Values that are not numbers are left out.
HistoryRow parse_row(std::string_view line);

// The sound rows of a file, with one in memory at a time. A missing file has none. Throws
// InputError if it can't be read.
void for_each_row(const std::filesystem::path& metrics,
                  const std::function<void(const HistoryRow&)>& visit);

// The same for the graded ones, which is far quicker.
void for_each_graded_row(const std::filesystem::path& metrics,
                         const std::function<void(const HistoryRow&)>& visit);

// A run's rows, with neighbours averaged down to a few hundred, so that neither its memory nor the
// cost of its report grows with its length. Graded rows and the last one stay as they are.
class CondensedHistory {
 public:
  void add(const HistoryRow& row);
  void add_to_last(HistoryRow more) { last_.merge(more); }
  History rows() const;
  // Empty if there is none.
  const HistoryRow& last() const { return last_; }

 private:
  struct Mean {
    std::map<std::string, std::pair<double, int>> sums;  // Each with its count.
    int rows = 0;
    bool is_graded = false;
  };

  void take(const Mean& mean);

  std::vector<Mean> means_;
  int rows_in_mean_ = 1;
  int averaged_rows_ = 0;
  HistoryRow last_;
};

}  // namespace boxilies
