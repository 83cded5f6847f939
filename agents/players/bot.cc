#include "agents/players/bot.h"

#include <algorithm>
#include <string>
#include <utility>

#include "agents/players/endgame.h"
#include "agents/search/parallel_search.h"
#include "agents/search/search_batch.h"

namespace boxilies {
namespace {

// Searches run side by side only while their graphs together stay this small.
constexpr int kNodesInBatch = 1 << 13;
constexpr int kMostSearchesInBatch = 256;
// The kernels gain little from a larger batch.
constexpr int kKernelLeaves = 8;

// From above: a thread's stack and evaluator, the moves of its leaves, and its solver's lists.
std::size_t bytes_of_thread(const Game& game, bool solves) {
  constexpr std::size_t kFixedBytes = 700'000;
  constexpr std::size_t kSolverBytesOfMove = 200;
  return kFixedBytes + game.action_count() * (kKernelLeaves * MoveList::kBytesOfMove +
                                              (solves ? kSolverBytesOfMove : 0));
}

// What the solvers and the further threads leave for the graph.
std::size_t graph_bytes(const Game& game, const PlayerOptions& options) {
  const bool solves = options.endgame_cells() != 0;
  // One solver takes the root, and others the leaves.
  const std::size_t bytes = options.memory_bytes - (solves ? 2 * options.ending_bytes() : 0);
  if (!options.given.contains("memory")) return bytes;
  const std::size_t buffers = (options.threads - 1) * bytes_of_thread(game, solves);
  if (2 * buffers <= options.memory_bytes) return bytes - buffers;
  throw InputError("in this game, threads=" + std::to_string(options.threads) +
                   " needs memory=" + std::to_string((2 * buffers >> 20) + 1) + " or more");
}

class SearchPlayer final : public Player {
 public:
  SearchPlayer(const Game& game, const EvaluatorFactory& evaluators, const SearchSettings& settings,
               PlayerOptions options)
      : evaluator_(evaluators()),
        batch_(game, settings, simd_logit_ops()),
        // The solver forgets what it knows when the stones change.
        most_searches_(
            settings.endgame != 0 && game.deals_stones()
                ? 1
                : std::clamp(kNodesInBatch / (settings.simulations + 1), 1, kMostSearchesInBatch)),
        explores_(settings.explores),
        options_(std::move(options)) {}
  bool is_deterministic() const override { return !explores_ && options_.temperature == 0; }

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    std::vector<Choice> choices;
    for (std::size_t first = 0; first < lines.size(); first += most_searches_) {
      const std::size_t size = std::min(most_searches_, lines.size() - first);
      for (Search& search : batch_.run(lines.subspan(first, size), seeds.subspan(first, size),
                                       *evaluator_, options_.solver_limits.check_cancelled)) {
        choices.push_back(search.weighed_choice(options_.temperature));
      }
    }
    return choices;
  }

 private:
  std::unique_ptr<Evaluator> evaluator_;
  SearchBatch batch_;
  std::size_t most_searches_;
  bool explores_;
  PlayerOptions options_;
};

class ParallelSearchPlayer final : public OneByOnePlayer {
 public:
  ParallelSearchPlayer(const Game& game, const EvaluatorFactory& evaluators,
                       const SearchSettings& settings, PlayerOptions options)
      : search_(game, settings, evaluators, simd_logit_ops(), options.threads, options.run_threads),
        options_(std::move(options)) {}
  int largest_batch() const override { return 1; }

 private:
  Choice decide(const Line& line, Random& random) override {
    std::optional<double> seconds = options_.seconds;
    if (seconds) *seconds -= seconds_spent();
    return search_.run(line.state, random(), seconds, options_.solver_limits.check_cancelled)
        .weighed_choice(options_.temperature);
  }

  ParallelSearch search_;
  PlayerOptions options_;
};

}  // namespace

PlayerFactory bot_player(const Weights& weights, const Game& game, const PlayerOptions& options) {
  const Architecture& architecture = architecture_of(weights.shape);
  const Arithmetic arithmetic =
      options.seconds ? architecture.timed_arithmetic() : Arithmetic::kFloat;
  return bot_player(evaluators_of(weights, game, arithmetic),
                    architecture.playing_settings(options.simulations), game, options);
}

PlayerFactory bot_player(const EvaluatorFactory& evaluators, SearchSettings settings,
                         const Game& game, const PlayerOptions& options) {
  settings = options.searching(settings);
  settings.endgame = options.endgame_cells();
  settings.solver_bytes = options.ending_bytes();
  settings.memory_bytes = graph_bytes(game, options);
  if (!options.seconds && options.threads == 1) {
    return with_endgame(game, factory_of<SearchPlayer>(game, evaluators, settings, options),
                        options);
  }
  settings.leaves = kKernelLeaves;
  return with_endgame(game, factory_of<ParallelSearchPlayer>(game, evaluators, settings, options),
                      options);
}

}  // namespace boxilies
