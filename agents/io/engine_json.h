#pragma once

#include <nlohmann/json_fwd.hpp>

#include "agents/engine/engine.h"

// The engine's answers as JSON, the same for every front end. A position's is position_json().
namespace boxilies {

nlohmann::ordered_json choice_json(const Game& game, const Choice& choice);
nlohmann::json hints_json(const Game& game, const Analysis& analysis);
nlohmann::json review_json(const Game& game, const Review& review);

}  // namespace boxilies
