#pragma once

#include <optional>
#include <string>

#include "env/io/document.h"
#include "train/config/config.h"

// The defaults of a run are the recipes in configs/train/.
namespace boxilies {

// The recipe that suits the games and the network. Without an architecture, it is the one that
// learns them best from nothing. `is_tuning`: the run starts from a bot of this architecture.
TrainConfig recipe_for(const Games& games, std::optional<std::string> architecture = std::nullopt,
                       bool is_tuning = false);

// A preset or a file. Of a recipe it keeps only the game: recipe_for() then gives its values, or
// those that suit a run with another game or network. Throws InputError.
Node load_config(const std::string& name);

}  // namespace boxilies
