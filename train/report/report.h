#pragma once

#include <filesystem>
#include <string>

#include "env/base/error.h"
#include "train/report/chart.h"
#include "train/report/history.h"

namespace boxilies {

// Writes a run folder's report.html, with the settings of its config.yaml. One that was edited is
// set aside. Throws InputError if those can't be read, std::system_error if nothing can be written.
void write_report(const std::filesystem::path& run_folder, const History& history,
                  const Notice& notice);

std::string escaped_html(const std::string& text);
// Empty if the history has nothing for any of the charts.
std::string chart_section(const char* title, const std::vector<Chart>& charts,
                          const History& history);
// One HTML file with no scripts that asks for nothing else. `name` stays text. Its seal is blank.
std::string html_page(const char* kind, const std::string& name, const std::string& subtitle,
                      const std::string& body);

}  // namespace boxilies
