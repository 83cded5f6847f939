// Answers positions on standard input as js/answer.mjs does, from Core and an export's bot_data.cc.
// A line has a game in numbers, the deal, and the moves with one more to play.
#include <iostream>
#include <sstream>
#include <string>

#include "agents/engine/engine.h"
#include "agents/network/prediction.h"
#include "env/game/notation.h"

namespace boxilies {

ShippedBot exported_bot();

namespace {

int next_number(std::istream& input) {
  int number = 0;
  input >> number;
  return number;
}

Game read_numbers(std::istream& input) {
  GameSpec spec;
  input >> spec.columns >> spec.rows >> spec.holes >> spec.random_stones;
  spec.rotation = static_cast<Rotation>(next_number(input));
  spec.scoring = static_cast<Scoring>(next_number(input));
  spec.stone_rule = static_cast<StoneRule>(next_number(input));
  if (spec.random_stones) return Game(spec);
  for (Hand& hand : spec.hands) {
    hand.resize(next_number(input));
    for (NamedStone& held : hand) {
      held = {{next_number(input), next_number(input), next_number(input), next_number(input)}, ""};
    }
  }
  return Game(spec);
}

void answer(const Weights& bot, std::istream& input) {
  const Game game = read_numbers(input);
  std::uint32_t deal = 0;
  input >> deal;
  std::string moves;
  std::getline(input, moves);
  const Line line = parse_line(game, game.start(deal), moves);
  const State state = start_of_line(game, line, line.state.ply - 1).state;
  const std::vector<Move> legal = legal_moves(game, state);

  std::cout << format_moves(game, legal) << '\n'
            << captured_by(game, state, line.moves.back()) << ' ' << margin_for(game, line.state, 0)
            << '\n';
  for (const Arithmetic arithmetic : {Arithmetic::kFloat, Arithmetic::kPlainFloat}) {
    const Prediction prediction =
        predict(game, *evaluators_of(bot, game, arithmetic)(), {&state, 1}).front();
    std::cout << prediction.value.outcome << ' ' << prediction.value.margin;
    for (const Move move : legal) std::cout << ' ' << prediction.policy[game.action_of(move)];
    std::cout << '\n';
  }
}

}  // namespace
}  // namespace boxilies

int main() try {
  const boxilies::Weights bot = boxilies::exported_bot().weights;
  std::cout.precision(9);
  std::cout << boxilies::simd_instruction_set() << '\n';
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream input(line);
    boxilies::answer(bot, input);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
