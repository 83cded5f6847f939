#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "agents/network/architecture.h"

namespace boxilies::web {

// Writes the page as one file that needs no server. `player` is a bot or a level, with its options.
// Throws InputError, and replaces nothing but an earlier export.
void export_page(const std::string& player, const std::optional<std::string>& game,
                 const std::filesystem::path& path);
// The same for a bot without options.
void export_page(const Weights& bot, const Game& game, const std::filesystem::path& path);

}  // namespace boxilies::web
