#include "agents/evaluation/games.h"

#include "env/game/rules.h"

namespace boxilies {

void extend(const Game& game, Line& line, Move move) {
  line.moves.push_back(move);
  play(game, line.state, move);
}

Line random_line(const Game& game, int plies, Random& random) {
  Line line = {.state = game.start(random)};
  while (line.state.ply < plies) extend(game, line, random_move(game, line.state, random));
  return line;
}

Line start_of_line(const Game& game, const Line& line, int plies) {
  Line start = {.state = game.start(line.state.deal)};
  for (int ply = 0; ply < plies; ++ply) extend(game, start, line.moves[ply]);
  return start;
}

int margin_for(const Game& game, const State& state, int seat) {
  return state.seat() == seat ? margin(game, state) : -margin(game, state);
}

std::vector<Choice> checked_choices(const Game& game, Player& player, std::span<const State> states,
                                    std::span<const std::uint64_t> seeds) {
  if (states.empty()) return {};
  std::vector<Choice> choices = player.choose(states, seeds);
  if (choices.size() != states.size()) throw InputError("a player left positions unanswered");
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (is_legal(game, states[i], choices[i].move)) continue;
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
    std::vector<State> states;
    std::vector<std::uint64_t> seeds;
    for (Line& line : lines) {
      if (line.state.ply != ply) continue;
      due.push_back(&line);
      states.push_back(line.state);
      seeds.push_back(random());
    }
    const std::vector<Choice> choices = checked_choices(game, *players[ply % 2], states, seeds);
    for (std::size_t i = 0; i < due.size(); ++i) extend(game, *due[i], choices[i].move);
  }
}

}  // namespace boxilies
