#include "train/run/memory.h"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "agents/network/architecture.h"
#include "env/system/cgroup.h"
#include "train/replay/samples.h"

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

std::array<MemoryUse, 5> memory_uses(const TrainConfig& config) {
  const auto& games = config.self_play.games;
  const Game game = games ? square_game(games->max_side) : Game(config.game);
  double parameters = 0;
  const Architecture& architecture = architecture_of(config.network);
  for (const auto& [name, array] : architecture.layout(game, config.network)) {
    parameters += static_cast<double>(array.size());
    // The optimiser keeps square matrices for the shorter sides.
    for (const std::int64_t side : array.shape) {
      if (side <= kMaxPreconditionedSide) parameters += static_cast<double>(side * side) / 2;
    }
  }
  const double activations = architecture.activations(game, config.network);
  const double sample = static_cast<double>(game.state_bytes()) + 14 + 4.0 * kMostPolicyMoves +
                        (games ? sizeof(PackedGame) : 0);
  // With the moves of its root and of one more position, and at most 16 edges for a node.
  const std::size_t nodes = config.self_play.search.simulations + 1;
  const auto tree = static_cast<double>(
      std::min(SearchGraph::bytes_of(nodes, 16 * nodes), config.self_play.search.memory_bytes) +
      2 * MoveList::kBytesOfMove * game.action_count());
  const double searches =
      std::min(thread_count(config) * architecture.games_per_batch(), config.games_per_iteration);
  return {{
      // With gradients and the optimiser's state, and copies for self-play and a checkpoint.
      {24 * parameters * sizeof(float), "the network", {"width", "layers"}},
      {4 * activations * sizeof(float) * config.batch_size, "a batch", {"batch_size", "width"}},
      // A checkpoint is written from a copy.
      {2 * sample * config.replay_size, "the replay", {"replay_size"}},
      {4 * sample * config.games_per_iteration * game.length(),
       "new games",
       {"games_per_iteration"}},
      {tree * searches, "search trees", {"simulations", "threads"}},
  }};
}

}  // namespace

double memory_available() {
  double bytes =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  bytes = std::min(bytes, cgroup_limits().bytes);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

double memory_needed(const TrainConfig& config) {
  double needed = kProgramBytes;
  for (const MemoryUse& use : memory_uses(config)) needed += use.bytes;
  return needed;
}

void check_memory(const TrainConfig& config, double available) {
  const double needed = memory_needed(config);
  if (needed <= available) return;
  const std::string estimate =
      fmt::format("this run needs up to {:.1f} GB of memory, and {:.1f} GB are available",
                  needed / kGigabyte, available / kGigabyte);
  if (available <= kProgramBytes) throw InputError(estimate);
  const MemoryUse largest = std::ranges::max(memory_uses(config), {}, &MemoryUse::bytes);
  throw SettingError(
      fmt::format("{}; {:.1f} GB are for {}, so lower {}", estimate, largest.bytes / kGigabyte,
                  largest.what, fmt::join(largest.keys, " or ")),
      largest.keys);
}

}  // namespace boxilies
