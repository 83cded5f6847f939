#include "agents/players/any_game.h"

#include <map>
#include <utility>

namespace boxilies {
namespace {

using PlayerOfGame = std::function<PlayerFactory(const Game&)>;

class AnyGamePlayer final : public Player {
 public:
  AnyGamePlayer(PlayerOfGame player_of, const Game& first, const PlayerFactory& first_player)
      : player_of_(std::move(player_of)),
        game_(first),
        player_(first_player()),
        is_deterministic_(player_->is_deterministic()),
        largest_batch_(player_->largest_batch()) {}

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    std::map<const Game*, std::size_t> places;
    std::vector<std::pair<const Game*, SubBatch>> by_game;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto [place, is_new] = places.try_emplace(lines[i].game.get(), by_game.size());
      if (is_new) by_game.emplace_back(place->first, SubBatch());
      by_game[place->second].second.add(i, lines[i], seeds[i]);
    }
    std::vector<Choice> choices(lines.size());
    for (const auto& [game, batch] : by_game) {
      if (game->spec() != game_.spec()) {
        player_ = player_of_(*game)();
        game_ = *game;
      }
      batch.ask(*player_, choices);
    }
    return choices;
  }
  bool is_deterministic() const override { return is_deterministic_; }
  int largest_batch() const override { return largest_batch_; }

 private:
  PlayerOfGame player_of_;
  Game game_;
  std::unique_ptr<Player> player_;
  bool is_deterministic_;
  int largest_batch_;
};

}  // namespace

PlayerFactory player_over(const Games& games, const PlayerOfGame& player_of) {
  const Game largest = games.largest();
  const PlayerFactory first = player_of(largest);
  return games.is_one() ? first : factory_of<AnyGamePlayer>(player_of, largest, first);
}

PlayerFactory bot_player_over(const Games& games, const EvaluatorFactory& evaluators,
                              const SearchSettings& settings, const PlayerOptions& options) {
  const auto player_of = [=](const Game& game) {
    return bot_player(evaluators, settings, game, options);
  };
  const bool is_batched = options.endgame_cells() == 0 && !options.seconds && options.threads == 1;
  return is_batched ? player_of(games.largest()) : player_over(games, player_of);
}

PlayerFactory bot_player_over(const Games& games, const Weights& weights,
                              const PlayerOptions& options) {
  check_can_play_all(weights, games);
  const Architecture& architecture = architecture_of(weights.shape);
  if (games.is_one() || !architecture.plays_any_game()) {
    return player_over(games, [=](const Game& game) { return bot_player(weights, game, options); });
  }
  const Arithmetic arithmetic =
      options.seconds ? architecture.timed_arithmetic() : Arithmetic::kFloat;
  return bot_player_over(games, evaluators_of(weights, games.home(), arithmetic),
                         architecture.playing_settings(options.simulations), options);
}

void check_can_play_all(const Weights& weights, const Games& games) {
  if (games.spec().distribution && !architecture_of(weights.shape).plays_any_game()) {
    throw InputError(weights.shape.architecture + " plays only one game, and this set draws many");
  }
  for (const Games::Number number : games.listed_numbers()) check_can_play(weights, *games[number]);
}

}  // namespace boxilies
