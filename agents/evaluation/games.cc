#include "agents/evaluation/games.h"

#include "env/game/notation.h"

namespace boxilies {

std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds) {
  if (lines.empty()) return {};
  std::vector<Choice> choices = player.choose(lines, seeds);
  if (choices.size() != lines.size()) throw InputError("a player left positions unanswered");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_legal(game, lines[i].state, choices[i].move)) continue;
    throw InputError("a player chose the illegal move " + format_move(game, choices[i].move));
  }
  return choices;
}

void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled) {
  Random random(seed);
  for (int ply = 0; ply < game.length(); ++ply) {
    check_cancelled();
    std::vector<Line*> due;
    std::vector<Line> asked;
    std::vector<std::uint64_t> seeds;
    for (Line& line : lines) {
      if (line.state.ply != ply) continue;
      due.push_back(&line);
      asked.push_back(line);
      seeds.push_back(random());
    }
    const std::vector<Choice> choices = checked_choices(game, *players[ply % 2], asked, seeds);
    for (std::size_t i = 0; i < due.size(); ++i) extend(game, *due[i], choices[i].move);
  }
}

}  // namespace boxilies
