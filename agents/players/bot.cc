#include "agents/players/bot.h"

#include <algorithm>
#include <utility>
#include "agents/players/endgame.h"

namespace boxilies {
namespace {

// Searches run side by side only while their trees together stay this small.
constexpr int kNodesInBatch = 1 << 13;
constexpr int kMostSearchesInBatch = 256;

class SearchPlayer final : public Player {
 public:
  SearchPlayer(const Game& game, const EvaluatorFactory& evaluators, const SearchSettings& settings,
               LogitOps ops, float temperature)
      : evaluator_(evaluators()),
        batch_(game, settings, ops),
        settings_(settings),
        temperature_(temperature) {}
  bool is_deterministic() const override { return !settings_.explores && temperature_ == 0; }

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    const std::size_t most =
        std::clamp(kNodesInBatch / (settings_.simulations + 1), 1, kMostSearchesInBatch);
    std::vector<Choice> choices;
    for (std::size_t first = 0; first < lines.size(); first += most) {
      const std::size_t size = std::min(most, lines.size() - first);
      for (Search& search : batch_.run(states_of(lines.subspan(first, size)),
                                       seeds.subspan(first, size), *evaluator_)) {
        choices.push_back(search.choice(temperature_));
      }
    }
    return choices;
  }

 private:
  std::unique_ptr<Evaluator> evaluator_;
  SearchBatch batch_;
  SearchSettings settings_;
  float temperature_;
};

class TimedSearchPlayer final : public OneByOnePlayer {
 public:
  TimedSearchPlayer(Game game, const EvaluatorFactory& evaluators, const SearchSettings& settings,
                    PlayerOptions options, LogitOps ops)
      : game_(std::move(game)),
        evaluator_(evaluators()),
        search_(game_, settings, ops),
        options_(std::move(options)) {}
  int largest_batch() const override { return 1; }

 private:
  Choice decide(const Line& line, Random& random) override {
    const Stopwatch stopwatch;
    search_.run(line.state, random(), *evaluator_, [&] {
      options_.solver_limits.check_cancelled();
      // Its arrays grow by doubling.
      return stopwatch.seconds() < options_.seconds && search_.tree().bytes() < kMostTreeBytes / 2;
    });
    return search_.choice(options_.temperature);
  }

  Game game_;
  std::unique_ptr<Evaluator> evaluator_;
  Search search_;
  PlayerOptions options_;
};

}  // namespace

PlayerFactory search_player(const Game& game, const EvaluatorFactory& evaluators,
                            const SearchSettings& settings, LogitOps ops) {
  return factory_of<SearchPlayer>(game, evaluators, settings, ops, 0.0F);
}

PlayerFactory bot_player(const Weights& weights, const Game& game, const PlayerOptions& options,
                         Arithmetic arithmetic) {
  const EvaluatorFactory evaluators = evaluators_of(weights, game, arithmetic);
  const LogitOps ops = arithmetic == Arithmetic::kPlainFloat ? plain_logit_ops() : simd_logit_ops();
  const SearchSettings settings =
      architecture_of(weights.shape).playing_settings(options.simulations);
  const PlayerFactory player =
      options.seconds
          ? factory_of<TimedSearchPlayer>(game, evaluators, settings, options, ops)
          : factory_of<SearchPlayer>(game, evaluators, settings, ops, options.temperature);
  return with_endgame(game, player, options);
}

}  // namespace boxilies
