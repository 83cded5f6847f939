#include "train/self_play/replies.h"

namespace boxilies {

std::span<Query> Replies::pass_on(std::span<Query> queries, std::span<const int> places,
                                  std::span<const Turn> turns) {
  // No value makes up for it.
  constexpr float kNeverPlayed = -1000;
  after_.resize(turns.size());
  for (std::size_t next = 0, place = 0; place < queries.size(); ++place) {
    Query& query = queries[place];
    Query asked = query;
    if (next < places.size() && places[next] == static_cast<int>(place)) {
      const Game& game = *query.game;
      const Move reply = distinct_move_like(game, *query.state, turns[next].choice.move);
      State& after = after_[next++] = *query.state;
      for (std::size_t i = 0; i < query.moves.size(); ++i) {
        query.logits[i] = query.moves[i].move == reply ? 0 : kNeverPlayed;
      }
      // The search has its value already.
      if (!query.moves.empty()) continue;
      play(game, after, reply);
      if (count(after.empty) == 1) {
        query.value = -Value::exact(margin_after_last_move(game, after));
        continue;
      }
      asked.state = &after;
    }
    asked_.push_back(asked);
    sources_.push_back(static_cast<int>(place));
  }
  return asked_;
}

void Replies::pass_back(std::span<Query> queries) {
  for (std::size_t i = 0; i < asked_.size(); ++i) {
    Query& query = queries[sources_[i]];
    query.value = asked_[i].state == query.state ? asked_[i].value : -asked_[i].value;
  }
  asked_.clear();
  sources_.clear();
}

}  // namespace boxilies
