#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace boxilies::web {

// Writes the page as one file that needs no server. `player` is a bot or a level, with its options.
// Throws InputError, and replaces nothing but an earlier export.
void export_page(const std::string& player, const std::optional<std::string>& game,
                 const std::filesystem::path& path);

}  // namespace boxilies::web
