#pragma once

#include <string>
#include <vector>

#include "env/game/game_spec.h"
#include "env/io/document.h"

// The `board` of a game file.
namespace boxilies {

// Sets the columns, rows and holes of `spec`. Throws InputError.
void read_board(const Node& board, GameSpec& spec);

// Such as {"...", ".x.", "..."}.
std::vector<std::string> board_rows(const GameSpec& spec);

}  // namespace boxilies
