#include "train/self_play/self_play.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

namespace boxilies {
namespace {

struct Searched {
  int place;  // Among the batch's samples.
  Value value;
};

// One game of self-play as it stands.
struct Episode {
  Random random;
  std::shared_ptr<const Game> game;
  State state;
  int opening = 0;  // Random moves.
  std::vector<Searched> searched;
};

// Adds the last positions of a game, whose final margin for the player then to move is `result`.
void add_game(const Samples& batch, std::vector<Searched> searched, int result, float td_lambda,
              Samples& out) {
  Value later = Value::exact(result);
  for (Searched& position : std::views::reverse(searched)) {
    later = position.value = {std::lerp(position.value.outcome, -later.outcome, td_lambda),
                              std::lerp(position.value.margin, -later.margin, td_lambda)};
  }
  for (std::size_t i = 0; i < searched.size(); ++i) {
    out.add(batch, searched[i].place, (searched.size() - i) % 2 == 0 ? result : -result,
            td_lambda < 1 ? std::optional(searched[i].value) : std::nullopt);
  }
}

}  // namespace

SelfPlay::SelfPlay(const Games& games, const SelfPlaySettings& settings)
    : games_(games), settings_(settings), searches_(games.home(), settings.search) {}

int SelfPlay::draw_opening(const Game& game, Random& random) const {
  int most = std::min(settings_.random_openings, most_random_openings(games_, game));
  if (settings_.short_openings > 0 && random.uniform() < settings_.short_openings) {
    most = std::min(most, kShortOpening);
  }
  // There are few early positions, so they need fewer games than the later ones.
  const int one_draw = random.below(most + 1);
  return std::max(one_draw, random.below(most + 1));
}

PlayedGames SelfPlay::play(GameRange games, Evaluator& evaluator,
                           const CancelCheck& check_cancelled, int batch_size) {
  PlayedGames played{Samples(games_)};
  for (int done = 0; done < games.count; done += batch_size) {
    play_batch({games.seed, games.first + done, std::min(batch_size, games.count - done)},
               evaluator, check_cancelled, played);
  }
  return played;
}

void SelfPlay::play_batch(GameRange range, Evaluator& evaluator, const CancelCheck& check_cancelled,
                          PlayedGames& played) {
  std::vector<Episode> episodes(range.count);
  int longest = 0;
  for (std::int64_t number = range.first; Episode& episode : episodes) {
    episode.random = Random(derive_seed(range.seed, number++));
    Random dealer(episode.random());
    episode.game = games_.draw(dealer);
    episode.state = episode.game->start(dealer);
    episode.opening = draw_opening(*episode.game, episode.random);
    longest = std::max(longest, episode.game->length());
  }

  Samples by_ply(games_);
  for (int ply = 0; ply < longest; ++ply) {
    std::vector<Episode*> searching;
    std::vector<State> states;
    std::vector<const Game*> games;
    std::vector<std::uint64_t> seeds;
    for (Episode& episode : episodes) {
      const Game& game = *episode.game;
      if (ply < episode.opening) {
        boxilies::play(game, episode.state, random_move(game, episode.state, episode.random));
      } else if (ply < game.length()) {
        searching.push_back(&episode);
        states.push_back(episode.state);
        games.push_back(&game);
        seeds.push_back(episode.random());
      }
    }
    const std::span<Search> searches =
        searches_.run(states, seeds, evaluator, check_cancelled, games);
    for (std::size_t k = 0; k < searches.size(); ++k) {
      Episode& episode = *searching[k];
      boxilies::play(*games[k], episode.state, searches[k].choice().move);
      episode.searched.push_back({by_ply.size(), by_ply.add(*games[k], states[k], searches[k])});
      played.simulations += searches[k].simulations();
    }
  }
  for (Episode& episode : episodes) {
    add_game(by_ply, std::move(episode.searched), margin(*episode.game, episode.state),
             settings_.td_lambda, played.samples);
  }
}

}  // namespace boxilies
