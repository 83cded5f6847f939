#pragma once

#include <filesystem>
#include <string>

#include "train/report/chart.h"
#include "train/report/history.h"

namespace boxilies {

// Brings a run folder's report.html and TensorBoard events up to date with its metrics.jsonl and
// config.yaml. Both depend on those two files alone, so a resumed run repeats nothing.
// Throws InputError if they can't be read, std::system_error if nothing can be written.
void write_report(const std::filesystem::path& run_folder);

std::string escaped_html(const std::string& text);
// Empty if the history has nothing for any of the charts.
std::string chart_section(const char* title, const std::vector<Chart>& charts,
                          const History& history);
// One HTML file with no scripts that asks for nothing else. `name` stays text.
std::string html_page(const char* kind, const std::string& name, const std::string& subtitle,
                      const std::string& body);

// Such a page. `settings` stay text.
std::string report_page(const std::string& name, const History& history,
                        const std::string& settings);

// A TensorBoard event file is this, and then an event for each row.
std::string events_header(double unix_seconds);
// One scalar for each number. The step is the iteration. A row without a time of its own is dated
// from `start`.
std::string event_of(const HistoryRow& row, double start);

}  // namespace boxilies
