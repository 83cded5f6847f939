#include "train/self_play/self_play.h"

#include <algorithm>

#include "env/vector/vector_env.h"

namespace boxilies {

SelfPlay::SelfPlay(const Game& game, const SelfPlaySettings& settings)
    : game_(game),
      random_openings_(std::min(settings.random_openings, game.length() - 1)),
      searches_(game, settings.search) {}

PlayedGames SelfPlay::play(GameRange games, Evaluator& evaluator,
                           const CancelCheck& check_cancelled, int batch_size) {
  PlayedGames played{Samples(game_)};
  for (int done = 0; done < games.count; done += batch_size) {
    play_batch({games.seed, games.first + done, std::min(batch_size, games.count - done)},
               evaluator, check_cancelled, played);
  }
  return played;
}

void SelfPlay::play_batch(GameRange games, Evaluator& evaluator, const CancelCheck& check_cancelled,
                          PlayedGames& played) {
  std::vector<Random> randoms;
  std::vector<std::uint64_t> seeds;
  std::vector<int> openings;
  for (int i = 0; i < games.count; ++i) {
    Random& random = randoms.emplace_back(derive_seed(games.seed, games.first + i));
    seeds.push_back(random());
    // There are few early positions, so they need fewer games than the later ones.
    const int one_draw = random.below(random_openings_ + 1);
    openings.push_back(std::max(one_draw, random.below(random_openings_ + 1)));
  }
  VectorEnv env(game_, games.count);
  env.reset(seeds, {});

  Samples by_ply(game_);
  std::vector<int> places(static_cast<std::size_t>(games.count) * game_.length());  // In by_ply.
  std::vector<std::int32_t> actions(games.count);
  std::vector<int> searching;
  std::vector<State> states;
  // All games on a board are equally long, so the batch moves in step.
  for (int ply = 0; ply < game_.length(); ++ply) {
    searching.clear();
    states.clear();
    seeds.clear();
    for (int i = 0; i < games.count; ++i) {
      if (ply < openings[i]) {
        actions[i] = game_.action_of(random_move(game_, env.state(i), randoms[i]));
      } else {
        searching.push_back(i);
        states.push_back(env.state(i));
        seeds.push_back(randoms[i]());
      }
    }
    const std::span<Search> searches = searches_.run(states, seeds, evaluator, check_cancelled);
    for (std::size_t k = 0; k < searches.size(); ++k) {
      actions[searching[k]] = game_.action_of(searches[k].choice().move);
      places[searching[k] * game_.length() + ply] = by_ply.size();
      by_ply.add(game_, states[k], searches[k]);
      played.simulations += searches[k].simulations();
    }
    env.step(actions, {});
  }

  for (int i = 0; i < games.count; ++i) {
    const int result = margin(game_, env.state(i));
    for (int ply = openings[i]; ply < game_.length(); ++ply) {
      const bool same_seat = (game_.length() - ply) % 2 == 0;
      played.samples.add(by_ply, places[i * game_.length() + ply], same_seat ? result : -result);
    }
  }
}

}  // namespace boxilies
