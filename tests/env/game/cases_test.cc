#include "tests/support/cases.h"

#include <gtest/gtest.h>

#include "env/game/notation.h"
#include "env/game/rules.h"
#include "tests/support/games.h"

namespace boxilies {
namespace {

void count_sequences(const Game& game, const State& state, PerftCase& counts) {
  for (const Move move : legal_moves(game, state)) {
    State next = state;
    ++counts.sequences[state.ply];
    counts.captures[state.ply] += count(play(game, next, move));
    if (next.ply < std::ssize(counts.sequences)) count_sequences(game, next, counts);
  }
}

TEST(Cases, PerftAndCapturesMatch) {
  const std::vector<PerftCase> cases = read_perft_cases();
  ASSERT_FALSE(cases.empty());
  for (const PerftCase& expected : cases) {
    const std::vector<std::int64_t> zeros(expected.sequences.size());
    PerftCase counts{expected.game, zeros, zeros};
    count_sequences(expected.game, expected.game.start(), counts);
    EXPECT_EQ(counts.sequences, expected.sequences);
    EXPECT_EQ(counts.captures, expected.captures);
  }
}

TEST(Cases, LegalMovesMatchAndMinimaxGivesTheLateMargins) {
  constexpr int kMostEmptyCells = 4;
  for (const char* const name : kCaseFiles) {
    int late_positions = 0;
    for (const auto& [game, positions] : read_cases(name)) {
      for (const auto& [moves, state, margins] : positions) {
        SCOPED_TRACE(name + (": " + moves));
        EXPECT_EQ(legal_moves(game, state).size(), margins.size());
        if (count(state.empty) > kMostEmptyCells) continue;
        ++late_positions;
        for (const auto& [move, margin] : margins) {
          EXPECT_EQ(-minimax(game, after(game, state, move)), margin) << format_move(game, move);
        }
      }
    }
    EXPECT_GT(late_positions, 0) << name;
    RecordProperty(name, late_positions);
  }
}

}  // namespace
}  // namespace boxilies
