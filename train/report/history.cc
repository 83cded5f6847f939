#include "train/report/history.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "env/base/error.h"

namespace boxilies {
namespace {

constexpr int kCondensedRows = 480;

// Takes the numbers of one object's own keys, and builds no document.
struct RowReader final : nlohmann::json::json_sax_t {
  bool number(double value) {
    // Far above any real figure, and safe to turn into a whole number or a float.
    constexpr double kLargest = 1e18;
    if (depth == 1 && std::abs(value) < kLargest) row[name] = value;
    return true;
  }
  bool go(int steps) {
    depth += steps;
    return true;
  }

  bool number_integer(number_integer_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return number(static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return number(value);
  }
  bool key(string_t& text) override {
    name = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return go(1); }
  bool end_object() override { return go(-1); }
  bool start_array(std::size_t /*size*/) override { return go(2); }
  bool end_array() override { return go(-2); }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool string(string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*bytes*/) override { return true; }
  bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  HistoryRow row;
  std::string name;
  int depth = 0;
};

void for_each_line(const std::filesystem::path& metrics,
                   const std::function<void(const std::string&)>& visit) {
  if (!std::filesystem::exists(metrics)) return;
  std::ifstream file(metrics, std::ios::binary);
  for (std::string line; std::getline(file, line);) visit(line);
  if (!file.eof()) throw InputError("can't be read", {metrics});
}

}  // namespace

HistoryRow parse_row(std::string_view line) {
  RowReader reader;
  const bool is_sound = nlohmann::json::sax_parse(line, &reader) &&
                        reader.row.contains("iteration") && reader.row.contains("seconds");
  return is_sound ? std::move(reader.row) : HistoryRow();
}

void for_each_row(const std::filesystem::path& metrics,
                  const std::function<void(const HistoryRow&)>& visit) {
  for_each_line(metrics, [&](const std::string& line) {
    if (const HistoryRow row = parse_row(line); !row.empty()) visit(row);
  });
}

void for_each_graded_row(const std::filesystem::path& metrics,
                         const std::function<void(const HistoryRow&)>& visit) {
  for_each_line(metrics, [&](const std::string& line) {
    if (line.find("\"lead\"") == std::string::npos) return;
    if (const HistoryRow row = parse_row(line); is_graded(row)) visit(row);
  });
}

// A row is held back until another shows that it is not the last.
void CondensedHistory::add(const HistoryRow& row) {
  if (!last_.empty()) {
    Mean held = {.rows = 1, .is_graded = is_graded(last_)};
    for (const auto& [key, value] : last_) {
      held.sums.emplace_hint(held.sums.end(), key, std::pair(value, 1));
    }
    take(held);
    if (!held.is_graded && ++averaged_rows_ > kCondensedRows * rows_in_mean_) {
      rows_in_mean_ *= 2;
      for (const Mean& mean : std::exchange(means_, {})) take(mean);
    }
  }
  last_ = row;
}

void CondensedHistory::take(const Mean& mean) {
  if (means_.empty() || mean.is_graded || means_.back().is_graded ||
      means_.back().rows + mean.rows > rows_in_mean_) {
    means_.push_back(mean);
    return;
  }
  means_.back().rows += mean.rows;
  for (const auto& [key, more] : mean.sums) {
    auto& [sum, count] = means_.back().sums[key];
    sum += more.first;
    count += more.second;
  }
}

History CondensedHistory::rows() const {
  History history;
  for (const Mean& mean : means_) {
    HistoryRow& row = history.emplace_back();
    for (const auto& [key, sum] : mean.sums) row[key] = sum.first / sum.second;
  }
  if (!last_.empty()) history.push_back(last_);
  return history;
}

}  // namespace boxilies
