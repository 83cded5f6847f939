#include "train/report/report.h"

#include "env/system/disk.h"
#include "env/system/seal.h"
#include "train/report/history.h"
#include "train/run/files.h"

namespace boxilies {
namespace {

constexpr std::size_t kLargestSettings = std::size_t{1} << 30;

constexpr const char* kRunReport = "run report";

}  // namespace

void write_report(const std::filesystem::path& run_folder, const History& history,
                  const Notice& notice) {
  const std::string settings = read_file(run_folder / kConfigFileName, kLargestSettings);
  const std::string name = std::filesystem::canonical(run_folder).filename().string();
  put_file(run_folder / kReportFileName, sealed(report_page(name, history, settings), kRunReport),
           is_sealed_for(kRunReport), InTheWay::set_aside(notice));
}

}  // namespace boxilies
