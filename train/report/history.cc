#include "train/report/history.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "env/base/error.h"

namespace boxilies {
namespace {

constexpr std::size_t kCondensedRows = 480;

std::size_t lines_in(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::size_t lines = 0;
  for (std::string line; std::getline(file, line);) ++lines;
  return lines;
}

class RowMean {
 public:
  std::size_t rows() const { return rows_; }
  void add(const HistoryRow& row) {
    ++rows_;
    for (const auto& [key, value] : row) mean_[key] += (value - mean_[key]) / ++counts_[key];
  }
  void move_to(History& history) {
    if (rows_ > 0) history.push_back(std::move(mean_));
    *this = {};
  }

 private:
  std::size_t rows_ = 0;
  HistoryRow mean_;
  HistoryRow counts_;
};

}  // namespace

HistoryRow parse_row(std::string_view line) {
  // Far above any real figure, and safe to turn into a whole number or a float.
  constexpr double kLargest = 1e18;
  const auto json = nlohmann::json::parse(line, nullptr, false);
  HistoryRow row;
  for (const auto& [key, value] : json.items()) {
    if (value.is_number() && std::abs(value.get<double>()) < kLargest) row[key] = value;
  }
  return row.contains("iteration") && row.contains("seconds") ? row : HistoryRow();
}

void for_each_row(const std::filesystem::path& metrics,
                  const std::function<void(const HistoryRow&)>& visit) {
  if (!std::filesystem::exists(metrics)) return;
  std::ifstream file(metrics, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (const HistoryRow row = parse_row(line); !row.empty()) visit(row);
  }
  if (!file.eof()) throw InputError("can't be read", {metrics});
}

History condensed_history(const std::filesystem::path& metrics) {
  const std::size_t rows_in_mean = (lines_in(metrics) + kCondensedRows - 1) / kCondensedRows;
  History history;
  RowMean mean;
  const auto take = [&](const HistoryRow& row, bool stays) {
    if (stays) mean.move_to(history);
    mean.add(row);
    if (stays || mean.rows() == rows_in_mean) mean.move_to(history);
  };
  // A row is held back until another shows that it is not the last.
  HistoryRow held;
  for_each_row(metrics, [&](const HistoryRow& row) {
    if (!held.empty()) take(held, is_graded(held));
    held = row;
  });
  if (!held.empty()) take(held, true);
  return history;
}

}  // namespace boxilies
