#include "train/self_play/self_play.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

namespace boxilies {

SelfPlay::SelfPlay(Games games, const SelfPlaySettings& settings)
    : games_(std::move(games)), settings_(settings), searched_(games_) {}

PlayedGames SelfPlay::play(GameRange range, Evaluator& evaluator,
                           const CancelCheck& check_cancelled, int batch_size) {
  start(range, batch_size);
  for (std::span<Query> queries; !(queries = gather()).empty();) {
    check_cancelled();
    evaluator.evaluate(queries);
  }
  return finish();
}

int SelfPlay::draw_opening(const Game& game, Random& random) const {
  int most = std::min(settings_.random_openings, most_random_openings(games_, game));
  if (settings_.short_openings > 0 && random.uniform() < settings_.short_openings) {
    most = std::min(most, kShortOpening);
  }
  // There are few early positions, so they need fewer games than the later ones.
  const int one_draw = random.below(most + 1);
  return std::max(one_draw, random.below(most + 1));
}

void SelfPlay::start(GameRange range, int batch_size) {
  episodes_.clear();
  episodes_.resize(range.count);
  waiting_.clear();
  for (std::int64_t number = range.first; Episode& episode : episodes_) {
    episode.random = Random(derive_seed(range.seed, number++));
    Random dealer(episode.random());
    episode.game = games_.draw(dealer);
    const Game& game = *episode.game;
    episode.state = game.start(dealer);
    for (int ply = draw_opening(game, episode.random); ply > 0; --ply) {
      boxilies::play(game, episode.state, random_move(game, episode.state, episode.random));
    }
    waiting_.push_back(&episode);
  }
  // The longest go first, or they would end alone.
  std::ranges::stable_sort(waiting_, {}, [](Episode* each) { return count(each->state.empty); });

  searched_ = Samples(games_);
  simulations_ = 0;
  queries_.clear();
  while (std::ssize(slots_) < std::min(batch_size, range.count)) {
    slots_.push_back({Search(games_.home(), settings_.search),
                      std::vector(settings_.search.leaves, Simulation(simd_logit_ops()))});
  }
  for (int index = 0; Slot& slot : slots_) {
    slot.episode = nullptr;
    if (index++ < batch_size) start_search(slot);
  }
}

// Of its game's next move, or of the next game's first.
void SelfPlay::start_search(Slot& slot) {
  if (slot.episode == nullptr || slot.episode->state.is_over()) {
    slot.episode = waiting_.empty() ? nullptr : waiting_.back();
    if (slot.episode == nullptr) return;
    waiting_.pop_back();
  }
  slot.search.set_game(*slot.episode->game);
  slot.search.start(slot.episode->state, slot.episode->random());
  for (Simulation& simulation : slot.simulations) simulation.forget();
}

std::span<Query> SelfPlay::gather() {
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    const auto [search, simulation] = asking_[i];
    simulation->answer(queries_[i]);
    search->resume(*simulation);
  }
  queries_.clear();
  asking_.clear();
  for (Slot& slot : slots_) {
    while (slot.episode != nullptr && !ask(slot)) make_move(slot);
  }
  return queries_;
}

// False if its search has ended.
bool SelfPlay::ask(Slot& slot) {
  const std::size_t before = queries_.size();
  for (Simulation& simulation : slot.simulations) {
    if (!slot.search.advance(simulation)) continue;
    queries_.push_back(simulation.query());
    asking_.emplace_back(&slot.search, &simulation);
  }
  return queries_.size() > before;
}

void SelfPlay::make_move(Slot& slot) {
  Episode& episode = *slot.episode;
  const Move move = slot.search.choice().move;
  episode.searched.push_back(
      {searched_.size(), searched_.add(*episode.game, episode.state, slot.search)});
  simulations_ += slot.search.simulations();
  boxilies::play(*episode.game, episode.state, move);
  start_search(slot);
}

PlayedGames SelfPlay::finish() {
  PlayedGames played{Samples(games_), simulations_};
  for (Episode& episode : episodes_) add_samples(episode, played.samples);
  return played;
}

void SelfPlay::add_samples(Episode& episode, Samples& out) const {
  const int result = margin(*episode.game, episode.state);
  const float td_lambda = settings_.td_lambda;
  std::vector<Searched>& searched = episode.searched;
  Value later = Value::exact(result);
  for (Searched& position : std::views::reverse(searched)) {
    later = position.value = {std::lerp(position.value.outcome, -later.outcome, td_lambda),
                              std::lerp(position.value.margin, -later.margin, td_lambda)};
  }
  for (std::size_t i = 0; i < searched.size(); ++i) {
    out.add(searched_, searched[i].place, (searched.size() - i) % 2 == 0 ? result : -result,
            td_lambda < 1 ? std::optional(searched[i].value) : std::nullopt);
  }
}

}  // namespace boxilies
