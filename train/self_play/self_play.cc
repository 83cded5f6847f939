#include "train/self_play/self_play.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "env/vector/vector_env.h"

namespace boxilies {
namespace {

// The games of a batch as they stand. Those of one game file move together, in a VectorEnv.
class Tables {
 public:
  Tables(const Game& game, const std::optional<GameDistribution>& distribution,
         std::span<const std::uint64_t> seeds)
      : game_(game) {
    if (!distribution) {
      env_.emplace(game, static_cast<int>(seeds.size()));
      env_->reset(seeds, {});
      return;
    }
    for (const std::uint64_t seed : seeds) {
      Random random(seed);
      states_.push_back(drawn_.emplace_back(draw_game(*distribution, random)).start(0));
    }
  }

  const Game& game(int index) const { return env_ ? game_ : drawn_[index]; }
  State state(int index) const { return env_ ? env_->state(index) : states_[index]; }
  int longest() const {
    return env_ ? game_.length() : std::ranges::max_element(drawn_, {}, &Game::length)->length();
  }

  void step(std::span<const std::int32_t> actions) {
    if (env_) env_->step(actions, {});
    for (std::size_t i = 0; i < states_.size(); ++i) {
      if (!states_[i].is_over()) play(drawn_[i], states_[i], drawn_[i].move_of(actions[i]));
    }
  }

 private:
  const Game& game_;
  std::optional<VectorEnv> env_;
  std::vector<Game> drawn_;
  std::vector<State> states_;
};

struct Searched {
  int place;  // Among the batch's samples.
  Value value;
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

SelfPlay::SelfPlay(const Game& game, const SelfPlaySettings& settings)
    : game_(game), settings_(settings), searches_(game, settings.search) {}

int SelfPlay::draw_opening(const Game& game, Random& random) const {
  int most = std::min(settings_.random_openings,
                      settings_.games ? usual_random_openings(game) : game.length() - 1);
  if (settings_.short_openings > 0 && random.uniform() < settings_.short_openings) {
    most = std::min(most, kShortOpening);
  }
  // There are few early positions, so they need fewer games than the later ones.
  const int one_draw = random.below(most + 1);
  return std::max(one_draw, random.below(most + 1));
}

PlayedGames SelfPlay::play(GameRange games, Evaluator& evaluator,
                           const CancelCheck& check_cancelled, int batch_size) {
  PlayedGames played{empty_samples(game_, settings_)};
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
  for (int i = 0; i < games.count; ++i) {
    seeds.push_back(randoms.emplace_back(derive_seed(games.seed, games.first + i))());
  }
  Tables tables(game_, settings_.games, seeds);
  std::vector<int> openings(games.count);
  for (int i = 0; i < games.count; ++i) openings[i] = draw_opening(tables.game(i), randoms[i]);

  Samples by_ply = empty_samples(game_, settings_);
  std::vector<std::vector<Searched>> searched(games.count);
  std::vector<std::int32_t> actions(games.count);
  std::vector<int> searching;
  std::vector<State> states;
  std::vector<const Game*> games_of_states;
  for (int ply = 0; ply < tables.longest(); ++ply) {
    searching.clear();
    states.clear();
    games_of_states.clear();
    seeds.clear();
    for (int i = 0; i < games.count; ++i) {
      const Game& game = tables.game(i);
      if (ply < openings[i]) {
        actions[i] = game.action_of(random_move(game, tables.state(i), randoms[i]));
      } else if (ply < game.length()) {
        searching.push_back(i);
        states.push_back(tables.state(i));
        games_of_states.push_back(&game);
        seeds.push_back(randoms[i]());
      }
    }
    const std::span<Search> searches =
        searches_.run(states, seeds, evaluator, check_cancelled, games_of_states);
    for (std::size_t k = 0; k < searches.size(); ++k) {
      const Game& game = *games_of_states[k];
      actions[searching[k]] = game.action_of(searches[k].choice().move);
      searched[searching[k]].push_back({by_ply.size(), by_ply.add(game, states[k], searches[k])});
      played.simulations += searches[k].simulations();
    }
    tables.step(actions);
  }
  for (int i = 0; i < games.count; ++i) {
    add_game(by_ply, std::move(searched[i]), margin(tables.game(i), tables.state(i)),
             settings_.td_lambda, played.samples);
  }
}

}  // namespace boxilies
