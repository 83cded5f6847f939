#include <array>

#include "agents/network/architecture.h"

namespace boxilies {
namespace {

// Small enough to leave the weights their place in the CPU's cache.
constexpr std::size_t kCachedValues = 1 << 14;

class ValueCache final : public Evaluator {
 public:
  ValueCache(const Architecture& architecture, Game game, std::unique_ptr<Evaluator> network)
      : architecture_(architecture), game_(std::move(game)), network_(std::move(network)) {}

  void evaluate(std::span<Query> batch) override {
    misses_.clear();
    forwarded_.clear();
    for (Query& query : batch) {
      const std::uint64_t key =
          architecture_.cache_key(query.game != nullptr ? *query.game : game_, *query.state);
      if (query.moves.empty() && entry_of(key).key == key) {
        query.value = entry_of(key).value;
      } else {
        misses_.push_back({&query, key});
        forwarded_.push_back(query);
      }
    }
    if (forwarded_.empty()) return;
    network_->evaluate(forwarded_);
    for (std::size_t i = 0; i < misses_.size(); ++i) {
      misses_[i].query->value = forwarded_[i].value;
      entry_of(misses_[i].key) = {misses_[i].key, forwarded_[i].value};
    }
  }

 private:
  struct Entry {
    std::uint64_t key = 0;
    Value value;
  };
  struct Miss {
    Query* query;
    std::uint64_t key;
  };

  Entry& entry_of(std::uint64_t key) { return entries_[key % kCachedValues]; }

  const Architecture& architecture_;
  Game game_;
  std::unique_ptr<Evaluator> network_;
  std::array<Entry, kCachedValues> entries_;
  std::vector<Miss> misses_;
  std::vector<Query> forwarded_;
};

}  // namespace

EvaluatorFactory cached_evaluators(const Weights& weights, const Game& game) {
  return
      [shape = weights.shape, game, network = evaluators_of(weights, game, Arithmetic::kFastest)] {
        return std::make_unique<ValueCache>(architecture_of(shape), game, network());
      };
}

}  // namespace boxilies
