#pragma once

#include <filesystem>
#include <string>

#include "train/report/history.h"

namespace boxilies {

// Brings a run folder's report.html and TensorBoard events up to date with its metrics.jsonl and
// config.yaml. Both depend on those two files alone, so a resumed run repeats nothing.
// Throws InputError if they can't be read, std::system_error if nothing can be written.
void write_report(const std::filesystem::path& run_folder);

// One HTML file with no scripts that asks for nothing else. `name` and `settings` stay text.
std::string report_page(const std::string& name, const History& history,
                        const std::string& settings);

// A TensorBoard event file is this, and then an event for each row.
std::string events_header();
// One scalar for each number. The step is the iteration, and the clock counts seconds of training.
std::string event_of(const HistoryRow& row);

}  // namespace boxilies
