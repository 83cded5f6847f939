#include "agents/engine/engine.h"

#include <algorithm>
#include <utility>

#include "agents/players/bot.h"
#include "env/game/notation.h"

namespace boxilies {

Engine::Engine(Game game, const Weights& bot, const AnalysisOptions& analysis)
    : game_(std::move(game)), line_{.state = game_.start(0)}, bot_(&bot), analysis_(analysis) {
  check_can_play(bot, game_);
}

Engine::Engine(Game game, const ShippedBot& bot, CancelCheck check_cancelled)
    : Engine(std::move(game), bot.weights, {.check_cancelled = std::move(check_cancelled)}) {
  analysis_.solver_bytes = std::min(analysis_.solver_bytes, bot.options.solver_bytes());
}

void Engine::set_position(std::string_view text, const DealOptions& deal) {
  if (deal.asked.value_or(0) != 0 && !game_.deals_stones()) {
    throw InputError("'deal' needs a game with `stones: random`");
  }
  line_ = parse_position(game_, text, deal);
}

Move Engine::parse_move(std::string_view text) const {
  require_unfinished();
  const std::string_view word = take_word(text);
  if (word.empty() || !take_word(text).empty()) throw InputError("give one move, such as 3@b2r90");
  return boxilies::parse_move(game_, state(), word);
}

Bits Engine::play(Move move) { return extend(game_, line_, move); }

void Engine::undo() {
  if (line_.moves.empty()) throw InputError("no move has been made");
  line_ = before_last_move();
}

void Engine::set_player(PlayerFactory player) {
  make_player_ = std::move(player);
  player_.reset();
  own_player_.reset();
}

void Engine::set_player(PlayerOptions options, std::optional<Level> level) {
  const std::pair wanted(options.given, level);
  if (own_player_ == wanted) return;
  // A level has an ending of its own.
  if (level) options.endgame = 0;
  const SolverLimits limits = {.check_cancelled = analysis_.check_cancelled};
  options.solver_limits.check_cancelled = limits.check_cancelled;
  const PlayerFactory bot = bot_player(*bot_, game_, options);
  set_player(level ? level_player(game_, *level, bot, limits, options.solver_bytes()) : bot);
  own_player_ = wanted;
}

Choice Engine::choose(std::uint64_t seed) {
  require_unfinished();
  if (!make_player_) set_player(PlayerOptions());
  // Taken out, so that a player which fails in mid-search is not asked again.
  std::unique_ptr<Player> player = player_ ? std::move(player_) : make_player_();
  const Choice choice = player->choose_one(line_, derive_seed(seed, state().ply));
  player_ = std::move(player);
  return choice;
}

Analysis Engine::hints(std::optional<double> seconds) const {
  require_unfinished();
  AnalysisOptions options = analysis_;
  options.solver_seconds = seconds.value_or(options.solver_seconds);
  return analyse(game_, state(), *bot_, options);
}

Review Engine::review() const {
  if (line_.moves.empty()) throw InputError("there is no move to review");
  return review_move(game_, before_last_move().state, line_.moves.back(), *bot_, analysis_);
}

Prediction Engine::predict() const {
  require_unfinished();
  return boxilies::predict(game_, *evaluators_of(*bot_, game_)(), {&state(), 1}).front();
}

void Engine::require_unfinished() const {
  if (state().is_over()) throw GameOver();
}

Line Engine::before_last_move() const {
  return start_of_line(game_, line_, static_cast<int>(line_.moves.size()) - 1);
}

}  // namespace boxilies
