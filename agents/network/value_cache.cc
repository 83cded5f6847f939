#include "agents/network/value_cache.h"

#include <utility>

#include "agents/network/architecture.h"

namespace boxilies {
namespace {

// Small enough to leave the weights their place in the CPU's cache.
constexpr std::size_t kCachedValues = 1 << 14;

class CachedEvaluator final : public Evaluator {
 public:
  CachedEvaluator(ValueCache::Key key, std::unique_ptr<Evaluator> network)
      : cache_(std::move(key)), network_(std::move(network)) {}

  void evaluate(std::span<Query> batch) override {
    const std::span<Query> open = cache_.look_up(batch);
    if (!open.empty()) network_->evaluate(open);
    cache_.store();
  }

 private:
  ValueCache cache_;
  std::unique_ptr<Evaluator> network_;
};

}  // namespace

ValueCache::ValueCache(Key key) : key_(std::move(key)), entries_(kCachedValues) {}

ValueCache::Entry& ValueCache::entry_of(std::uint64_t key) { return entries_[key % kCachedValues]; }

std::span<Query> ValueCache::look_up(std::span<Query> batch) {
  misses_.clear();
  forwarded_.clear();
  // All keys first, so that the entries are on their way from memory together.
  keys_.clear();
  for (const Query& query : batch) __builtin_prefetch(&entry_of(keys_.emplace_back(key_(query))));
  for (auto next = keys_.begin(); Query& query : batch) {
    const std::uint64_t key = *next++;
    if (query.moves.empty() && entry_of(key).key == key) {
      query.value = entry_of(key).value;
    } else {
      misses_.push_back({&query, key});
      forwarded_.push_back(query);
    }
  }
  return forwarded_;
}

void ValueCache::store() {
  for (std::size_t i = 0; i < misses_.size(); ++i) {
    misses_[i].query->value = forwarded_[i].value;
    entry_of(misses_[i].key) = {misses_[i].key, forwarded_[i].value};
  }
}

EvaluatorFactory cached_evaluators(const Weights& weights, const Game& game) {
  const auto key = [&architecture = architecture_of(weights.shape), game](const Query& query) {
    return architecture.cache_key(query.game != nullptr ? *query.game : game, *query.state);
  };
  return [key, network = evaluators_of(weights, game, Arithmetic::kFastest)] {
    return std::make_unique<CachedEvaluator>(key, network());
  };
}

}  // namespace boxilies
