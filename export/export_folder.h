#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace boxilies {

// Contents by relative path.
using Files = std::map<std::string, std::string>;

// Fills a folder that is missing or empty, or renews an export that has the same `main_file`, and
// so the same format. Files that the user added stay, and one that the user changed stops it.
// Throws InputError, or std::system_error.
void put_export_folder(const std::filesystem::path& folder, const Files& files,
                       const std::string& main_file);

}  // namespace boxilies
