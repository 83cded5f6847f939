#include "train/report/report.h"

#include <fstream>

#include "env/base/disk.h"
#include "train/report/history.h"
#include "train/run/files.h"

namespace boxilies {
namespace {

constexpr std::size_t kLargestSettings = std::size_t{1} << 30;

// When the run would have begun if it had never stopped. The first release's rows have no time.
double start_of_run(const std::filesystem::path& metrics) {
  double start = 0;
  for_each_row(metrics, [&](const HistoryRow& row) {
    if (start == 0 && row.contains("unix_seconds")) {
      start = row.at("unix_seconds") - row.at("seconds");
    }
  });
  return start;
}

// False if the file holds more than a start of the events of `metrics`, or can't be written.
bool append_missing_events(const std::filesystem::path& path, const std::filesystem::path& metrics,
                           double start) {
  std::ofstream end(path, std::ios::binary | std::ios::app);
  std::ifstream written(path, std::ios::binary);
  bool agrees = written.is_open();
  const auto expect = [&](const std::string& bytes) {
    std::string found(bytes.size(), 0);
    found.resize(written.read(found.data(), std::ssize(found)).gcount());
    agrees = agrees && bytes.starts_with(found);
    if (agrees) end << bytes.substr(found.size());
  };
  expect(events_header(start));
  for_each_row(metrics, [&](const HistoryRow& row) { expect(event_of(row, start)); });
  return agrees && written.peek() == std::ifstream::traits_type::eof() && end.flush();
}

// A running TensorBoard keeps the file open and would never see one that replaced it, so a file
// that only lacks its end gets that appended. Any other is replaced in one step.
void update_events(const std::filesystem::path& path, const std::filesystem::path& metrics) {
  const double start = start_of_run(metrics);
  if (append_missing_events(path, metrics, start)) return;
  std::string events = events_header(start);
  for_each_row(metrics, [&](const HistoryRow& row) { events += event_of(row, start); });
  write_file(path, events);
}

}  // namespace

void write_report(const std::filesystem::path& run_folder) {
  const std::filesystem::path metrics = run_folder / kMetricsFileName;
  const std::string settings = read_file(run_folder / kConfigFileName, kLargestSettings);
  const std::string name = std::filesystem::canonical(run_folder).filename().string();
  write_file(run_folder / kReportFileName, report_page(name, condensed_history(metrics), settings));
  update_events(run_folder / kEventsFileName, metrics);
}

}  // namespace boxilies
