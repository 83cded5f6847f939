#include "evaluate/play_out.h"

#include <algorithm>

#include "env/game/notation.h"

namespace boxilies {

std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const Line> lines,
                                    std::span<const std::uint64_t> seeds) {
  if (lines.empty()) return {};
  std::vector<Choice> choices = player.choose(lines, seeds);
  if (choices.size() != lines.size()) throw InputError("a player left positions unanswered");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Game& own = lines[i].game_or(game);
    if (is_legal(own, lines[i].state, choices[i].move)) continue;
    throw InputError("a player chose the illegal move " + format_move(own, choices[i].move));
  }
  return choices;
}

void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              const SeedOfMove& seed_of, const CancelCheck& check_cancelled) {
  const auto is_over = [](const Line& line) { return line.state.is_over(); };
  for (int ply = 0; !std::ranges::all_of(lines, is_over); ++ply) {
    check_cancelled();
    std::vector<Line*> due;
    std::vector<Line> asked;
    std::vector<std::uint64_t> seeds;
    for (int i = 0; i < std::ssize(lines); ++i) {
      if (lines[i].state.ply != ply || is_over(lines[i])) continue;
      due.push_back(&lines[i]);
      asked.push_back(lines[i]);
      seeds.push_back(seed_of(i, ply));
    }
    const std::vector<Choice> choices = checked_choices(game, *players[ply % 2], asked, seeds);
    for (std::size_t i = 0; i < due.size(); ++i) {
      extend(due[i]->game_or(game), *due[i], choices[i].move);
    }
  }
}

void play_out(const Game& game, std::array<Player*, 2> players, std::span<Line> lines,
              std::uint64_t seed, const CancelCheck& check_cancelled) {
  Random random(seed);
  play_out(game, players, lines, [&](int, int) { return random(); }, check_cancelled);
}

std::uint64_t line_key(const Game& game, const Line& line) {
  std::uint64_t key = line.state.deal;
  for (const Move move : line.moves) key = derive_seed(key, game.action_of(move));
  return key;
}

}  // namespace boxilies
