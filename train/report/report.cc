#include "train/report/report.h"

#include <fstream>

#include "env/file/disk.h"
#include "train/report/events.h"
#include "train/report/history.h"
#include "train/report/page.h"

namespace boxilies {
namespace {

constexpr std::size_t kLargestReportInput = std::size_t{1} << 30;

// A running TensorBoard keeps the file open and would never see one that replaced it, so a file
// that only lacks its end gets that appended. Any other is replaced in one step.
void update_events(const std::filesystem::path& path, std::string_view events) {
  std::error_code missing;
  if (std::filesystem::file_size(path, missing) <= events.size() && !missing) {
    const std::string written = read_file(path, events.size());
    if (events.starts_with(written)) {
      std::ofstream file(path, std::ios::binary | std::ios::app);
      if (file << events.substr(written.size()) << std::flush) return;
    }
  }
  write_file(path, events);
}

}  // namespace

void write_report(const std::filesystem::path& run_folder) {
  const std::filesystem::path metrics = run_folder / "metrics.jsonl";
  const History history = std::filesystem::exists(metrics)
                              ? parse_history(read_file(metrics, kLargestReportInput))
                              : History();
  const std::string settings = read_file(run_folder / "config.yaml", kLargestReportInput);
  const std::string name = std::filesystem::canonical(run_folder).filename().string();
  write_file(run_folder / "report.html", report_page(name, history, settings));
  update_events(run_folder / "events.out.tfevents.boxilies", tensorboard_events(history));
}

}  // namespace boxilies
