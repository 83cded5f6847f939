#include "env/io/game_file.h"

#include <gmock/gmock.h>

#include "env/io/presets.h"
#include "env/system/disk.h"
#include "tests/support/games.h"
#include "tests/support/refusal.h"
#include "tests/support/temporary_folder.h"

namespace boxilies {
namespace {

GameSpec spec_of(const std::string& text) { return parse_game(text, "g").spec(); }

void expect_refusals(const std::vector<std::array<std::string, 2>>& cases) {
  for (const auto& entry : cases) {
    EXPECT_THAT(refusal_of([&] { spec_of(entry[0]); }), testing::StartsWith(entry[1])) << entry[0];
  }
}

TEST(GameFile, ThePresetsAreTheDocumentedGames) {
  EXPECT_THAT(preset_names(PresetKind::kGame),
              testing::UnorderedElementsAre("standard", "half-turn", "fixed", "ring", "any-stones",
                                            "four-by-four", "five-by-five", "triple-triad"));
  EXPECT_EQ(load_game("standard").spec(), GameSpec{});
  EXPECT_EQ(load_game("Half-Turn").spec(), GameSpec{.rotation = Rotation::kHalf});
  EXPECT_EQ(load_game("fixed").spec(), GameSpec{.rotation = Rotation::kNone});
  EXPECT_EQ(load_game("ring").spec(), GameSpec{.holes = bit(4)});
  EXPECT_TRUE(load_game("any-stones").deals_stones());
  EXPECT_EQ(load_game("four-by-four").action_count(), 10 * 4 * 16);
  EXPECT_EQ(load_game("five-by-five").action_count(), 15 * 4 * 25);
  EXPECT_THAT(refusal_of([] { load_game("standrad"); }),
              testing::HasSubstr("did you mean 'standard'?"));
}

TEST(GameFile, LoadsFromAPathWithAccents) {
  const TemporaryFolder folder;
  write_file(folder / "jeu à moi.yaml", "# nothing but defaults\n");
  EXPECT_EQ(load_game(folder / "jeu à moi.yaml").spec(), GameSpec{});
  EXPECT_THAT(refusal_of([&] { load_game(folder / ""); }), testing::HasSubstr("directory"));
}

TEST(GameFile, ReadsEveryKeyInAnyLetterCase) {
  const GameSpec spec = spec_of(
      "Board: 2 X 1\nROTATION: Half\nscore: Board_And_Hand  \nstone_rule: FREE # any\n"
      "stones:\n  First: [[010, 1e1, 08, 15]]\n"
      "  second:\n    - {Name: \"Épée\\n\\e[0m\", Arrows: [0, 1, 2, 3]}\n");
  const GameSpec expected{.columns = 2,
                          .rows = 1,
                          .hands = {Hand{{{10, 10, 8, 15}, ""}}, Hand{{{0, 1, 2, 3}, "Épée  [0m"}}},
                          .rotation = Rotation::kHalf,
                          .scoring = Scoring::kBoardAndHand,
                          .stone_rule = StoneRule::kFree};
  EXPECT_EQ(spec, expected);
}

TEST(GameFile, ReadsABoardHoweverItIsDrawn) {
  for (const char* const typed :
       {"board: |\n  ...\n  .x.\n", "board: |-\r\n  . . .  \r\n  . X .\r\n\r\n",
        "board: |   # a note\n  ...   # . is a cell, x a hole\n  # a line of its own\n  .x.\n",
        "board: |\n  ...\n  .x.\n######\n#\n# ...\nscore: board", "board: [..., .x.]",
        "board:\n- . . .\n- .\tx\t. # the hole", "board: |\n  …\n  .×.",
        R"({"board": "...\n.x.\n"})", "board: '...\n\n  .x.\n\n  '\n"}) {
    EXPECT_THAT(board_rows(spec_of(typed)), testing::ElementsAre("...", ".x.")) << typed;
  }
  EXPECT_THAT(board_rows(spec_of("board: . x .")), testing::ElementsAre(".x."));
  EXPECT_THAT(board_rows(spec_of("board: 3×2")), testing::ElementsAre("...", "..."));
}

TEST(GameFile, RowsDrawnWithHashesNeverVanish) {
  expect_refusals({{"board: |\n  ...\n  .#.\n  ...", "g:3: `#` starts a comment"},
                   {"board: |\n  . . #\n  . . #", "g:2: `#` starts a comment"},
                   {"board: |\n  ...\n#.#\n", "g:3: `#` starts a comment"},
                   {"board:\n  #.#\n  ...\n  #.#", "g:2: `#` starts a comment"},
                   {"board:\n  ###\n  ###", "g:2: `#` starts a comment"},
                   {"board:\n  - . . #\n  - . . #", "g:2: `#` starts a comment"},
                   {"board:\n  - ...\n  - #..\n  - ...", "g:2: an item of this list is empty"},
                   {"board: [\n  ...,\n  #..,\n  ...]", "g:3: `#` starts a comment"},
                   {"board: ['...', '#..']", "g:1: `#` starts a comment"}});
}

TEST(GameFile, RefusesABadBoardOnItsLine) {
  expect_refusals(
      {{"\nboard: |\n  ...\n\n  ..\n",
        "g:5: row 2 of the board has a length of 2, but row 1 has 3"},
       {"board:\n  - ...\n  - .o.", "g:3: row 2 of the board is '.o.'"},
       {"board:\n  ..\n  ..", "g:1: '.. ..' may be one row or several"},
       {"board:\n  . .\n  . .", "g:1: '. . . .' runs over several lines"},
       {"board: >\n  . x\n  . .", "g:1: '. x . .' runs over several lines"},
       {"board: '.\n  .'", "g:1: '. .' runs over several lines"},
       {"board:\n- . .\n  . .", "g:2: '. . . .' runs over several lines"},
       {"board: .. ..", "g:1: '.. ..' may be one row or several"},
       {"board: |\n...\n.x.\n...", "g:3: a second document"},
       {"board: |\n    ...\n  .x.\n", "g:3: "},
       {"board: [[., .]]", "g:1: a row of the board must be text"},
       {"board: ['..', '']", "g:1: a row of the board must be text"},
       {"board:\nscore: board", "g:1: the board needs a size"},
       {"board: 4", "g:1: '4' is not a size"},
       {"board: 0x3", "g:1: the board is 0x3, but"},
       {"board: 9x1", "g:1: the board is 9x1, but columns and rows must be from 1 to 8"},
       {"board: 4294967299x3", "g:1: the board is 4294967299x3, but"},
       {"board: .........", "g:1: row 1 of the board goes past the limit"},
       {"board: [., ., ., ., ., ., ., ., .]", "g:1: row 9 of the board goes past the limit"},
       {"\nboard: [xx]", "g:2: the board has only holes"},
       {"\nboard: 4x4", "g:2: the stones can't fill the board's 16 cells: 6 missing"}});
}

TEST(GameFile, RefusesBadKeysAndStonesOnTheirLines) {
  const std::string four = "stones:\n- [1,0,0,0]\n- [1,1,0,0]\n- [1,1,1,0]\n- [1,1,1,1]\n";
  std::string too_many = "stone_rule: free\nstones:\n";
  for (int i = 0; i <= kMaxHand; ++i) too_many += "- [1,0,0,0]\n";
  expect_refusals(
      {{"\nrotaton: any", "g:2: unknown key 'rotaton'; did you mean 'rotation'?"},
       {"players: 2", "g:1: unknown key 'players'; the keys are board, stones,"},
       {"rotation:any", "g:1: this must be keys with values"},
       {"rotation: hlaf", "g:1: 'rotation' must be one of any, half, none, not 'hlaf'; did you"},
       {"rotation:\n", "g:1: 'rotation' must be one of any, half, none, but it is empty"},
       {"stones: some", "g:1: 'stones' must be a list"},
       {"stones:\n  frist: []", "g:2: unknown key 'frist'; did you mean 'first'?"},
       {four + "- [3,3,0,0]", "g:6: stone 5 has 6 arrows"},
       {four + "- [4,0,0,0]", "g:6: stone 5 has 4 arrows, which makes one such stone too many"},
       {four, "g:1: each player lacks a 5-arrow stone"},
       {four + "- [5,0,0]", "g:6: a stone needs four numbers"},
       {four + "- [16,0,0,0]", "g:6: 'arrows' must be a whole number from 0 to 15, not '16'"},
       {four + "- [-1,6,0,0]", "g:6: 'arrows' must be a whole number"},
       {four + "- {name: Ace}", "g:6: this stone has no `arrows`"},
       {four + "- name: " + std::string(300, 'a'), "g:6: this name is longer than the limit"},
       {too_many, "g:2: each player has 36 stones, but the limit is 35"}});
}

TEST(GameFile, WhatIsWrittenReadsBack) {
  Random random(8);
  std::vector<GameSpec> specs = {load_game("any-stones").spec(), spec_of("board: [x.]")};
  for (const char* const name : {"\"a\\\" 'b' #.: {c} | é🎲", "null", "\\ud83c\\udfb2", "#"}) {
    specs.emplace_back().hands[0][1].name = name;
  }
  for (int i = 0; i < 50; ++i) specs.push_back(random_game(random, i < 10 ? 1 : kMaxCells).spec());
  for (const GameSpec& spec : specs) {
    EXPECT_EQ(spec_of(game_to_yaml(spec)), spec) << game_to_yaml(spec);
    EXPECT_EQ(spec_of(game_to_json(spec)), spec) << game_to_json(spec);
  }
}

}  // namespace
}  // namespace boxilies
