#include "evaluate/design/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "env/base/error.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "evaluate/report/text.h"

namespace boxilies {
namespace {

// Fewer leave an interval of more than 10 points each way.
constexpr int kEnoughGames = 100;

using Rows = std::vector<std::vector<std::string>>;

std::string winner_text(int margin) {
  if (margin == 0) return "a draw";
  return fmt::format("the {} player wins by {}", margin > 0 ? "first" : "second", std::abs(margin));
}

std::string hand_text(const Hand& hand) {
  std::vector<std::array<int, kSides>> stones;
  for (const NamedStone& entry : hand) stones.push_back(entry.stone.sides());
  return fmt::format("{}", fmt::join(stones, " "));
}

std::string stone_text(const Game& game, int seat, int slot) {
  const NamedStone& entry = game.spec().hands[seat][slot];
  return fmt::format("{} {}{}", slot + 1, entry.stone.sides(),
                     entry.name.empty() ? "" : " " + in_quotes(entry.name));
}

std::string wins_text(const Outcomes& outcomes) {
  const Record& record = outcomes.record;
  std::string text = fmt::format("the first player wins {} of {} game{}",
                                 percent_text(outcomes.share(record.wins)), record.games(),
                                 record.games() == 1 ? "" : "s");
  if (record.draws > 0) text += " and draws " + percent_text(outcomes.share(record.draws));
  return text;
}

std::string estimate_text(const Game& game, const Verdict& verdict) {
  const auto& [player, outcomes] = *verdict.estimate;
  if (outcomes.record.games() == 0) return "Not one game ended within the time limit.";
  const Estimate mean = outcomes.mean_margin();
  const std::string result =
      wins_text(outcomes) + (mean.samples > 0 ? ", with a mean margin of " + mean_text(mean) : "") +
      ".";
  if (player == "perfect") return "This is an estimate from random deals, each solved: " + result;
  const bool proved = verdict.margin != Bounds{-largest_margin(game), largest_margin(game)};
  return fmt::format(
      "The game is not solved, so this is an estimate from strong but imperfect play: {}{}", result,
      proved ? fmt::format(" The margin of perfect play is proved to be from {:+} to {:+}.",
                           verdict.margin.lower, verdict.margin.upper)
             : "");
}

std::string opening_cell_text(const OpeningCell& cell, bool exact) {
  if (cell.turns == 0) return "x";
  if (!exact) {
    const Estimate& score = cell.score;
    if (score.samples == 0) return "?";
    return fmt::format("{:.0f}±{:.0f}", 100 * score.value,
                       100 * std::max(score.high - score.value, score.value - score.low));
  }
  if (cell.winning == cell.turns) return "win";
  if (cell.drawing == cell.turns) return "draw";
  if (cell.winning + cell.drawing == 0) return "lose";
  return fmt::format("{}-{}-{}", cell.winning, cell.drawing,
                     cell.turns - cell.winning - cell.drawing);
}

std::string openings_text(const Game& game, const Openings& openings) {
  std::string text;
  bool mixed = false;
  for (const OpeningBoard& board : openings.boards) {
    const auto is_measured = [](const OpeningCell& cell) { return cell.score.samples > 0; };
    if (!openings.exact && std::ranges::none_of(board.cells, is_measured)) {
      text += fmt::format("\nStone {}: no games in the time allowed\n",
                          stone_text(game, 0, board.slot));
      continue;
    }
    Rows rows(game.rows() + 1, {""});
    for (int cell = 0; cell < game.cells(); ++cell) {
      const int row = cell / game.columns() + 1;
      if (row == 1) rows[0].emplace_back(1, static_cast<char>('a' + cell));
      rows[row][0] = std::to_string(row);
      rows[row].push_back(opening_cell_text(board.cells[cell], openings.exact));
      mixed = mixed || rows[row].back().find('-') != std::string::npos;
    }
    text += fmt::format("\nStone {}\n{}", stone_text(game, 0, board.slot), table_text(rows));
  }
  if (!openings.exact) {
    return "\nOpenings, as an estimate: the first player's score in percent after each.\n" + text;
  }
  return fmt::format("\nOpenings, with perfect play after them.{}\n{}",
                     mixed ? " 1-0-3 counts a stone's turns that win, draw and lose." : "", text);
}

std::string imperfect_play_text(const std::vector<EqualPlay>& plays) {
  Rows rows = {{"both play as", "games", "first wins", "draws", "second wins"}};
  for (const auto& [player, outcomes] : plays) {
    const Record& record = outcomes.record;
    rows.push_back({player, std::to_string(record.games())});
    for (const int games : {record.wins, record.draws, record.losses}) {
      rows.back().push_back(percent_text(outcomes.share(games)));
    }
  }
  return "\nBetween imperfect players:\n" + table_text(rows);
}

std::string stones_text(const Game& game, const Verdict& verdict) {
  Rows rows = {{"stone", "held by", "careful play"}};
  if (verdict.openings.exact) rows[0].insert(rows[0].end(), {"perfect, first", "perfect, second"});
  for (const StoneWorth& stone : verdict.stones) {
    rows.push_back(
        {stone_text(game, stone.seats[0], stone.slot), stone.holder(), mean_text(stone.by_play)});
    if (!verdict.openings.exact) continue;
    for (const std::optional<int> exact : stone.exact) {
      rows.back().push_back(exact ? std::to_string(*exact) : "-");
    }
  }
  return "\nA stone's worth is the margin that its holder loses if it has no arrows:\n" +
         table_text(rows, 2);
}

std::string design_text(const std::string& title, const MeasuredDesign& design) {
  const GameSpec& spec = design.spec;
  std::string text = fmt::format("{}\n  board {}\n", title, fmt::join(board_rows(spec), " / "));
  text += spec.hands[0] == spec.hands[1]
              ? fmt::format("  stones {}\n", hand_text(spec.hands[0]))
              : fmt::format("  first  {}\n  second {}\n", hand_text(spec.hands[0]),
                            hand_text(spec.hands[1]));
  if (design.margin) text += fmt::format("  With perfect play: {}.\n", winner_text(*design.margin));
  return text + fmt::format("  Between careful players the first scores {} in {} games.\n\n",
                            percent_text(design.careful_play.score()),
                            design.careful_play.record.games());
}

}  // namespace

std::string headline_of(const Verdict& verdict) {
  if (!verdict.estimate) return "With perfect play: " + winner_text(verdict.margin.lower);
  const Estimate score = verdict.estimate->outcomes.score();
  if (score.samples == 0) return "No estimate in the time allowed";
  if (score.low > 0.5) return "Estimate: the first player has the edge";
  if (score.high < 0.5) return "Estimate: the second player has the edge";
  if (score.samples < kEnoughGames) return "Estimate: too few games to show an edge";
  return "Estimate: no edge that these games can show";
}

std::vector<std::string> summary_of(const Game& game, const Verdict& verdict) {
  std::vector<std::string> sentences;
  if (verdict.estimate) sentences.push_back(estimate_text(game, verdict));
  if (const Openings& openings = verdict.openings; openings.exact) {
    const int all = openings.total(&OpeningCell::turns);
    const int winning = openings.total(&OpeningCell::winning);
    const int drawing = openings.total(&OpeningCell::drawing);
    sentences.push_back(fmt::format("Of {} openings, {} win{} and {} lose.", all, winning,
                                    drawing > 0 ? fmt::format(", {} draw", drawing) : "",
                                    all - winning - drawing));
  }
  const Outcomes& careful = verdict.imperfect_play.back().outcomes;
  if (careful.record.games() > 0) {
    sentences.push_back("Between careful players " + wins_text(careful) + ".");
  }
  return sentences;
}

std::string text_of(const Game& game, const Verdict& verdict) {
  std::string text = headline_of(verdict) + ".\n";
  for (const std::string& sentence : summary_of(game, verdict)) text += sentence + "\n";
  if (!game.deals_stones()) text += openings_text(game, verdict.openings);
  text += imperfect_play_text(verdict.imperfect_play);
  text += game.deals_stones() ? "\nOpenings and stones depend on the deal: pick one with --deal.\n"
                              : stones_text(game, verdict);
  text += std::string("\n") + kIntervalNote;
  return verdict.estimate ? text + "A longer --time-limit and more --games narrow them.\n" : text;
}

std::string text_of(const Suggestions& suggestions) {
  std::string text = design_text("The game as it is", suggestions.original);
  for (const MeasuredDesign& design : suggestions.designs) {
    text += design_text(design.file.string(), design);
  }
  text += fmt::format("Of {} designs tried, {} clearly closer to even.\n", suggestions.tried,
                      suggestions.designs.empty() ? "none is" : "those are the best that are");
  if (!suggestions.original.margin) {
    text += "This board is beyond the solver, so that is an estimate from play alone.\n";
  }
  return text + kIntervalNote;
}

std::string text_of(const Census& census) {
  Rows rows = {{"with perfect play", "for example", "sets"}};
  for (const auto& [margin, group] : census.by_margin) {
    rows.insert(rows.begin() + 1,
                {winner_text(margin), hand_text(group.example), std::to_string(group.sets)});
  }
  return fmt::format("{} of {} official sets are solved{}.\n{}", census.solved, census.sets,
                     census.solved < census.sets ? "; run the same command again to go on" : "",
                     census.solved > 0 ? table_text(rows, 2) : "");
}

}  // namespace boxilies
