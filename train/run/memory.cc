#include "train/run/memory.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "train/replay/samples.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

constexpr double kGigabyte = 1e9;
// LibTorch, and the solver that grades the run.
constexpr double kProgramBytes = 4e8;

struct MemoryUse {
  double bytes;
  const char* what;
  Words keys;
};

std::array<MemoryUse, 5> memory_uses(const TrainConfig& config, const Backend& backend) {
  const Game game = config.games.largest();
  const auto [layout, activations] = backend.sizes(config.games, config.network);
  double parameters = 0;
  for (const auto& [name, array] : layout) {
    parameters += static_cast<double>(array.size());
    // Evaluators spell shared weights out, eight times at most, and in a sixth as many copies.
    if (config.network.symmetric) parameters += static_cast<double>(array.size()) * 8 / 6;
    // The optimiser keeps square matrices for the shorter sides.
    for (const std::int64_t side : array.shape) {
      if (side <= kMaxPreconditionedSide) parameters += static_cast<double>(side * side) / 2;
    }
  }
  const double sample = static_cast<double>(game.state_bytes()) + 18 + sizeof(SampleDetails) +
                        4.0 * kMostPolicyMoves +
                        6.0 * std::min(config.self_play.search.simulations, game.action_count()) +
                        (config.games.is_one() ? 0 : sizeof(PackedGame));
  // With the moves of its root and of one more position, and at most 16 edges for a node.
  const std::size_t nodes = config.self_play.search.simulations + 1;
  const auto trees = [&](int games, int lists, const Game& typical) {
    return std::min(games, config.games_per_iteration) *
           static_cast<double>(std::min(SearchGraph::bytes_of(nodes, 16 * nodes),
                                        config.self_play.search.memory_bytes) +
                               lists * MoveList::kBytesOfMove * typical.action_count());
  };
  const int threads = thread_count(config);
  const std::optional<int> shared = backend.shared_batch();
  // Of thousands of games, few are the largest. Two such batches are in flight.
  const std::vector<GameSpec> examples = config.games.examples();
  // A user's model gets a mask and gives logits for each action of the frame, in several copies.
  const double rows = config.network.architecture != kModelArchitecture
                          ? 0
                          : 12.0 * config.games.frame().action_count() *
                                leaves_of(config.self_play.search) *
                                std::min(config.games_per_iteration, shared.value_or(0));
  const double searches = shared ? 2 * trees(*shared, 2 + leaves_of(config.self_play.search) / 2,
                                             Game(examples[(examples.size() - 1) / 2]))
                                 : trees(threads * games_side_by_side(config.self_play.search),
                                         2 + leaves_of(config.self_play.search) / 2, game);
  return {{
      // With gradients and the optimiser's state, and copies for self-play and a checkpoint.
      {24 * parameters * sizeof(float), "the network", {"width", "layers"}},
      {4.0 * activations * sizeof(float) * config.batch_size, "a batch", {"batch_size", "width"}},
      // A checkpoint is written from a copy.
      {2 * sample * config.replay_size, "the replay", {"replay_size"}},
      {4 * sample * config.games_per_iteration * game.length(),
       "new games",
       {"games_per_iteration"}},
      {searches + 2 * rows,
       "search trees",
       {"simulations", shared ? "games_per_iteration" : "threads"}},
  }};
}

}  // namespace

double memory_needed(const TrainConfig& config, const Backend& backend) {
  double needed = kProgramBytes;
  for (const MemoryUse& use : memory_uses(config, backend)) needed += use.bytes;
  return needed;
}

void check_memory(const TrainConfig& config, const Backend& backend, double available) {
  const double needed = memory_needed(config, backend);
  if (needed <= available) return;
  const std::string estimate =
      fmt::format("this run needs up to {:.1f} GB of memory, and {:.1f} GB are available",
                  needed / kGigabyte, available / kGigabyte);
  if (available <= kProgramBytes) throw InputError(estimate);
  const MemoryUse largest = std::ranges::max(memory_uses(config, backend), {}, &MemoryUse::bytes);
  throw SettingError(
      fmt::format("{}; {:.1f} GB are for {}, so lower {}", estimate, largest.bytes / kGigabyte,
                  largest.what, fmt::join(largest.keys, " or ")),
      largest.keys);
}

}  // namespace boxilies
