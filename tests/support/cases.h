#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "env/game/game.h"

// Exact values from outside the project: tests/data/cases, or the folder in $BOXILIES_CASES.
namespace boxilies {

inline constexpr std::array kCaseFiles = {"standard", "any_stones", "boards", "four_by_four",
                                          "triple_triad"};

struct MoveMargin {
  Move move;
  int margin = 0;  // For the player who makes the move.
};

struct CasePosition {
  std::string moves;
  State state;
  std::vector<MoveMargin> margins;  // Of every legal move.
};

struct CaseGame {
  Game game;
  std::vector<CasePosition> positions;
};

// `name` is one of kCaseFiles.
std::vector<CaseGame> read_cases(const std::string& name);

// Index 0 is depth 1.
struct PerftCase {
  Game game;
  std::vector<std::int64_t> sequences;
  std::vector<std::int64_t> captures;  // By the last move of each sequence.
};

std::vector<PerftCase> read_perft_cases();

}  // namespace boxilies
