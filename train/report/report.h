#pragma once

#include <filesystem>

namespace boxilies {

// Brings a run folder's report.html and TensorBoard events up to date with its metrics.jsonl and
// config.yaml. Both depend on those two files alone, so a resumed run repeats nothing.
// Throws InputError if they can't be read, std::system_error if nothing can be written.
void write_report(const std::filesystem::path& run_folder);

}  // namespace boxilies
