#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "train/run/metrics.h"

namespace boxilies {

std::string duration_text(double seconds);

// Asks for its width. Null unless it is a terminal that can draw over a line.
std::function<int()> columns_of_terminal(int descriptor);

// What a person sees of a run while it goes: a bar on a terminal, and plain lines elsewhere.
class Progress {
 public:
  struct Screen {
    std::function<void(const std::string&)> write;
    std::function<int()>
        columns;  // As columns_of_terminal(). A line that wraps can't be drawn over.
  };

  explicit Progress(Screen screen) : screen_(std::move(screen)) {}

  void start(const std::filesystem::path& folder, const TrainConfig& config, const Totals& totals);
  void show(const MetricsRow& row);
  void print_line(const std::string& line);
  void clear_bar();

 private:
  void show_bar(const Totals& totals, const std::string& status);

  Screen screen_;
  bool bar_shown_ = false;
  TrainConfig config_;
  Totals at_start_;
  double last_line_seconds_ = 0;
};

}  // namespace boxilies
