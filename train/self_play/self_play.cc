#include "train/self_play/self_play.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace boxilies {

SelfPlay::SelfPlay(Games games, const SelfPlaySettings& settings)
    : games_(std::move(games)), settings_(settings), searched_(games_) {}

PlayedGames SelfPlay::play(GameRange range, Evaluator& evaluator,
                           const CancelCheck& check_cancelled, int batch_size,
                           const Lineup& lineup) {
  start(range, batch_size, lineup);
  for (std::span<Query> queries; !(queries = gather()).empty() || !turns_.empty();) {
    check_cancelled();
    if (!queries.empty()) {
      evaluator.evaluate(queries);
      continue;
    }
    std::vector<Turn*> asked;
    for (Turn& turn : turns_) asked.push_back(&turn);
    guests_.answer(lineup, asked, check_cancelled);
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

bool SelfPlay::is_guests_turn(const Episode& episode, const State& state) const {
  return episode.guest &&
         (lineup_.role == Lineup::Role::kTeacher || state.seat() == episode.guest_seat);
}

void SelfPlay::advance(Episode& episode, Move move) const {
  if (!lineup_.guests.empty()) episode.moves.push_back(move);
  boxilies::play(*episode.game, episode.state, move);
}

void SelfPlay::start(GameRange range, int batch_size, const Lineup& lineup) {
  lineup_ = lineup;
  episodes_.clear();
  episodes_.resize(range.count);
  waiting_.clear();
  for (std::int64_t number = range.first; Episode& episode : episodes_) {
    episode.number = number++;
    episode.random = Random(derive_seed(range.seed, episode.number));
    Random dealer(episode.random());
    episode.game = games_.draw(dealer);
    const Game& game = *episode.game;
    episode.state = game.start(dealer);
    for (int ply = draw_opening(game, episode.random); ply > 0; --ply) {
      advance(episode, random_move(game, episode.state, episode.random));
    }
    if (!lineup.guests.empty() && (lineup.share == 1 || episode.random.uniform() < lineup.share)) {
      episode.guest = episode.random.below(static_cast<int>(lineup.guests.size()));
      episode.guest_seat = episode.random.below(2);
    }
    waiting_.push_back(&episode);
  }
  // The longest go first, or they would end alone.
  std::ranges::stable_sort(waiting_, {}, [](Episode* each) { return count(each->state.empty); });

  searched_ = Samples(games_);
  simulations_ = 0;
  queries_.clear();
  turns_.clear();
  replies_ = {};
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
  slot.seed = slot.episode->random();
  if (is_guests_turn(*slot.episode, slot.episode->state)) return;
  slot.search.set_game(*slot.episode->game);
  slot.search.start(slot.episode->state, slot.seed);
  for (Simulation& simulation : slot.simulations) simulation.forget();
}

std::span<Query> SelfPlay::gather() {
  if (!turns_.empty() && !queries_.empty()) {
    const std::span<Query> asked = replies_.pass_on(queries_, places_, turns_);
    turns_.clear();
    if (!asked.empty()) return asked;
  }
  take_answers();
  make_guests_moves();
  for (Slot& slot : slots_) {
    while (slot.episode != nullptr && !is_guests_turn(*slot.episode, slot.episode->state) &&
           !ask(slot)) {
      make_move(slot);
    }
  }
  // They wait until no search goes on, and so get their positions in one batch.
  if (queries_.empty()) ask_guests();
  return ask_for_replies() ? std::span<Query>() : queries_;
}

void SelfPlay::take_answers() {
  replies_.pass_back(queries_);
  for (std::size_t i = 0; i < queries_.size(); ++i) {
    const auto [slot, simulation] = asking_[i];
    simulation->answer(queries_[i]);
    slot->search.resume(*simulation);
  }
  queries_.clear();
  asking_.clear();
}

// False if its search has ended.
bool SelfPlay::ask(Slot& slot) {
  const std::size_t before = queries_.size();
  for (Simulation& simulation : slot.simulations) {
    if (!slot.search.advance(simulation)) continue;
    queries_.push_back(simulation.query());
    asking_.emplace_back(&slot, &simulation);
  }
  return queries_.size() > before;
}

void SelfPlay::make_move(Slot& slot) {
  Episode& episode = *slot.episode;
  const Move move = slot.search.choice().move;
  const Value value = searched_.add(*episode.game, episode.state, slot.search, move);
  episode.searched.push_back(
      {searched_.size() - 1, episode.state.ply, value.outcome, value.margin});
  simulations_ += slot.search.simulations();
  advance(episode, move);
  start_search(slot);
}

void SelfPlay::ask_guests() {
  places_.clear();
  for (int place = 0; place < std::ssize(slots_); ++place) {
    const Episode* const episode = slots_[place].episode;
    if (episode == nullptr || !episode->guest) continue;
    turns_.push_back(
        {*episode->guest, {episode->moves, episode->state, 0, episode->game}, slots_[place].seed});
    places_.push_back(place);
  }
}

void SelfPlay::make_guests_moves() {
  for (std::size_t i = 0; i < turns_.size(); ++i) {
    Slot& slot = slots_[places_[i]];
    Episode& episode = *slot.episode;
    const Choice& choice = turns_[i].choice;
    if (lineup_.role == Lineup::Role::kTeacher) {
      // Not every teacher with a value has a margin too.
      episode.searched.push_back({searched_.size(), episode.state.ply});
      if (choice.value) episode.searched.back().outcome = choice.value->outcome;
      searched_.add(*episode.game, episode.state, choice);
      simulations_ += choice.simulations;
    }
    advance(episode, choice.move);
    start_search(slot);
  }
  turns_.clear();
}

// False if no query needs one.
bool SelfPlay::ask_for_replies() {
  if (lineup_.role != Lineup::Role::kTarget || queries_.empty()) return false;
  places_.clear();
  for (int place = 0; place < std::ssize(queries_); ++place) {
    const Slot& slot = *asking_[place].first;
    const Episode& episode = *slot.episode;
    const State& state = *queries_[place].state;
    if (!episode.guest || !is_guests_turn(episode, state)) continue;
    // So that it gives one position the same reply throughout a search.
    turns_.push_back({*episode.guest,
                      {.state = state, .game = episode.game},
                      derive_seed(slot.seed, position_key(*episode.game, state))});
    places_.push_back(place);
  }
  return !turns_.empty();
}

PlayedGames SelfPlay::finish() {
  PlayedGames played{Samples(games_), simulations_};
  if (lineup_.role != Lineup::Role::kTeacher) played.records.resize(lineup_.guests.size());
  for (const Episode& episode : episodes_) {
    add_samples(episode, played.samples);
    if (!episode.guest || played.records.empty()) continue;
    played.records[*episode.guest].add(
        margin_for(*episode.game, episode.state, 1 - episode.guest_seat));
  }
  return played;
}

void SelfPlay::add_samples(const Episode& episode, Samples& out) const {
  const State& end = episode.state;
  const int result = margin(*episode.game, end);
  const float td_lambda = settings_.td_lambda;
  const auto blend = [&](std::optional<float> own, float later) {
    return own ? std::lerp(*own, later, td_lambda) : later;
  };
  const std::vector<Searched>& searched = episode.searched;
  std::vector<Value> targets(searched.size());
  Value later = Value::exact(result);
  for (int i = static_cast<int>(searched.size()) - 1, ply = end.ply; i >= 0;
       ply = searched[i--].ply) {
    if ((ply - searched[i].ply) % 2 == 1) later = -later;
    later = targets[i] = {blend(searched[i].outcome, later.outcome),
                          blend(searched[i].margin, later.margin)};
  }
  for (std::size_t i = 0; i < searched.size(); ++i) {
    const Ending ending = (end.ply - searched[i].ply) % 2 == 0
                              ? Ending{episode.number, result, end.mine}
                              : Ending{episode.number, -result, end.theirs};
    out.add(searched_, searched[i].place, ending,
            td_lambda < 1 ? std::optional(targets[i]) : std::nullopt);
  }
}

}  // namespace boxilies
