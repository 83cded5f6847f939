#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/system/disk.h"
#include "evaluate/design/census.h"
#include "evaluate/design/census_file.h"
#include "evaluate/design/suggestions.h"
#include "evaluate/design/text.h"
#include "evaluate/design/verdict.h"
#include "tests/support/games.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

constexpr double kNoHurry = 1e4;

TEST(Verdict, ItsExactFiguresEqualMinimax) {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    const Game game = random_game(random, 4);
    SCOPED_TRACE(game_to_json(game.spec()));
    const Verdict verdict = judge_design(game, {.seconds = kNoHurry, .games = 2});
    const int best = minimax(game, game.start());
    ASSERT_EQ(verdict.margin, (Bounds{best, best}));
    ASSERT_TRUE(verdict.openings.exact);
    for (const OpeningBoard& board : verdict.openings.boards) {
      std::vector<std::array<int, 3>> by_sign(game.cells());
      for (const Move move : legal_moves(game, game.start())) {
        if (move.slot != board.slot) continue;
        ++by_sign[move.cell][1 - sign(minimax(game, after(game, game.start(), move)))];
      }
      for (int cell = 0; cell < game.cells(); ++cell) {
        const auto [turns, winning, drawing, score] = board.cells[cell];
        ASSERT_EQ((std::array{turns - winning - drawing, drawing, winning}), by_sign[cell]);
      }
    }
  }
}

TEST(Verdict, AStoneIsWorthWhatItsHolderLosesWithoutItsArrows) {
  // The second stone always captures the first, unless it is blank.
  const Game game = parse_game(
      "{board: 2x1, stone_rule: free, stones: {first: [[1,1,1,1]], second: [[2,2,2,2]]}}", "test");
  const Verdict verdict = judge_design(game, {.seconds = kNoHurry, .games = 10});
  EXPECT_EQ(headline_of(verdict), "With perfect play: the second player wins by 2");
  EXPECT_EQ(verdict.imperfect_play[0].outcomes.record, (Record{0, 0, 10}));
  ASSERT_EQ(verdict.stones.size(), 2);
  EXPECT_EQ(verdict.stones[0].exact[0], 0);
  EXPECT_EQ(verdict.stones[0].by_play.value, 0);
  EXPECT_EQ(verdict.stones[1].exact[1], 2);
  EXPECT_EQ(verdict.stones[1].by_play.value, 2);
}

TEST(Verdict, DoesNotDependOnTheThreads) {
  const Game game = parse_game("board: 3x2", "test");
  const auto text_with = [&](int threads) {
    return text_of(game, judge_design(game, {.seconds = kNoHurry, .games = 120},
                                      {.seed = 5, .threads = threads}));
  };
  EXPECT_EQ(text_with(1), text_with(3));
}

TEST(Verdict, WithoutTimeItClaimsNothing) {
  for (const char* const name : {"standard", "any-stones", "five-by-five"}) {
    const Game game = load_game(name);
    const Verdict verdict = judge_design(game, {.seconds = 0});
    EXPECT_FALSE(verdict.margin.is_exact());
    EXPECT_THAT(text_of(game, verdict), testing::StartsWith("No estimate in the time allowed"));
  }
}

TEST(Verdict, APollStopsIt) {
  const ExecutionOptions stopping = {.check_cancelled = [] { throw std::logic_error("stop"); }};
  EXPECT_THROW(judge_design(Game(), {}, stopping), std::logic_error);
  EXPECT_THROW(judge_design(load_game("five-by-five"), {}, stopping), std::logic_error);
}

TEST(Suggestions, AreMoreEvenAndChangeOnlyWhatTheyMay) {
  const Game game = parse_game("board: 3x2", "test");
  for (const bool freely : {false, true}) {
    const Suggestions found = suggest_designs(
        game, {.seconds = kNoHurry, .tries = 15, .games = 400, .holes = freely, .unequal = freely});
    EXPECT_EQ(found.tried, 15);
    ASSERT_FALSE(found.designs.empty());
    const auto unevenness_of = [](const MeasuredDesign& design) {
      return std::pair(std::abs(*design.margin), std::abs(design.careful_play.score().value - 0.5));
    };
    for (const MeasuredDesign& design : found.designs) {
      const Game suggested(design.spec);  // Throws unless its sets are official.
      EXPECT_EQ(design.margin, Solver(suggested).margin(suggested.start()));
      EXPECT_LT(unevenness_of(design), unevenness_of(found.original));
      EXPECT_LE(count(design.spec.holes), freely ? 1 : 0);
      EXPECT_TRUE(freely || design.spec.hands[0] == design.spec.hands[1]);
    }
  }
}

class CensusTest : public testing::Test {
 protected:
  std::string file() const { return read_file(path, 1 << 20); }

  const Game game = parse_game("board: 2x1", "test");
  const TemporaryFolder folder;
  const std::filesystem::path path = folder / "sets.csv";
};

TEST_F(CensusTest, ThreadsWriteEachOfficialSetOnceWithItsMargin) {
  const Census census = take_census(game, path, {}, {.threads = 2});
  EXPECT_EQ(census.solved, 2100);
  const OfficialSets sets(game);
  std::set<std::vector<Stone>> different;
  for (const auto& [set, row] : read_census(sets, path)) {
    const Game played = sets.game_with(set);
    std::vector<Stone> stones;
    for (const NamedStone& entry : played.spec().hands[1]) {
      stones.push_back(canonical(entry.stone, Rotation::kAny));
    }
    different.insert(stones);
    ASSERT_TRUE(set % 7 != 0 || row.margin == minimax(played, played.start()));
  }
  EXPECT_EQ(different.size(), 2100);
}

TEST_F(CensusTest, ResumesAfterAKillInTheMiddleOfALine) {
  take_census(game, folder / "whole.csv");
  const CensusOptions interrupted = {.progress = [](int solved, int /*sets*/) {
    if (solved == 2000) throw std::logic_error("stop");
  }};
  EXPECT_THROW(take_census(game, path, interrupted), std::logic_error);
  const std::string kept = file();
  for (const auto& [cut, rows] : {std::pair(1, 2000), {2, 1999}}) {
    write_file(path, kept.substr(0, kept.size() - cut));
    EXPECT_EQ(take_census(game, path).resumed, rows);
    EXPECT_EQ(file(), read_file(folder / "whole.csv", 1 << 20));
  }
}

TEST_F(CensusTest, LeavesOtherFilesAlone) {
  const std::string header = census_text(OfficialSets(game), {});
  const std::string row = census_line(OfficialSets(game), 0, {0, "1@a1"});
  const std::vector<std::pair<std::string, std::string>> files = {
      {"my notes", ":1: these are not the columns"},
      {census_text(OfficialSets(Game()), {{0, {1, "1@a1"}}}), ":2: this row is for another"},
      {header + "9" + row, ":2: '91 0 0 0' is not"},
      {header + row + census_line(OfficialSets(game), 1, {1, "1@a1"}), ":3: '1' is not"},
      {header + "1 0 0 0\n" + row, ":2: this is not a row"}};
  for (const auto& [text, cause] : files) {
    write_file(path, text);
    EXPECT_THAT(refusal_of([&] { take_census(game, path); }), testing::HasSubstr(cause));
    EXPECT_EQ(file(), text);
  }
}

}  // namespace
}  // namespace boxilies
