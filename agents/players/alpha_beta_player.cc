#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "agents/players/baselines.h"
#include "env/game/placement.h"
#include "env/game/rules.h"

namespace boxilies {
namespace {

constexpr int kBeyondMargins = 1000;
constexpr std::size_t kMostTableEntries = 1 << 20;

class AlphaBetaPlayer final : public OneByOnePlayer {
 public:
  AlphaBetaPlayer(const Game& game, int nodes, const PlayerOptions& options)
      : solver_(game),
        most_nodes_(nodes),
        seconds_(options.seconds),
        check_cancelled_(options.solver_limits.check_cancelled),
        table_(std::min({std::bit_ceil<std::size_t>(nodes), kMostTableEntries,
                         std::bit_floor(options.memory_bytes / 2 / sizeof(Entry))})),
        moves_(game.length() + 1) {}
  bool is_deterministic() const override { return !seconds_; }
  int largest_batch() const override { return seconds_ ? 1 : INT_MAX; }

 private:
  struct Entry {
    std::uint64_t key = 0;
    int depth = 0;
    Bounds margin;
    Move best;
  };

  const Game& game() const { return solver_.game(); }

  Choice decide(const Line& line, Random& /*random*/) override {
    const State& state = line.state;
    ++generation_;
    nodes_ = 0;

    Move best = ordered_moves(state, {}).front().move;
    for (int depth = 2; depth <= count(state.empty) && !is_spent(); ++depth) {
      search_moves(state, depth, -kBeyondMargins, kBeyondMargins, best);
    }
    return {best};
  }

  bool is_spent() const {
    return nodes_ > most_nodes_ || (seconds_ && seconds_spent() > *seconds_);
  }

  // Fail-soft negamax. Once the budget is spent its result means nothing.
  int search(const State& state, int depth, int alpha, int beta) {
    ++nodes_;
    if (depth == 1) {
      return margin_without_captures(game(), state) + 2 * solver_.most_captures(state);
    }
    check_cancelled_();
    const std::uint64_t key = position_key(game(), state);
    Entry& entry = table_[key & (table_.size() - 1)];
    // Earlier moves' entries never match, so that a choice depends on its position alone.
    const bool is_known = entry.key == key + generation_;
    if (is_known && entry.depth >= depth) {
      if (entry.margin.lower >= beta || entry.margin.is_exact()) return entry.margin.lower;
      if (entry.margin.upper <= alpha) return entry.margin.upper;
    }
    Move best = is_known ? entry.best : Move(kMaxHand, 0, 0);
    const int margin = search_moves(state, depth, alpha, beta, best);
    entry = {key + generation_,
             depth,
             {margin > alpha ? margin : -kBeyondMargins, margin < beta ? margin : kBeyondMargins},
             best};
    return margin;
  }

  // Tries `best` first, and replaces it only with a move that a finished search finds better.
  int search_moves(const State& state, int depth, int alpha, int beta, Move& best) {
    int most = -kBeyondMargins;
    for (const Placement& placement : ordered_moves(state, best)) {
      const int margin =
          -search(after(game(), state, placement.move), depth - 1, -beta, -std::max(alpha, most));
      if (is_spent()) break;
      if (margin <= most) continue;
      most = margin;
      best = placement.move;
      if (most >= beta) break;
    }
    return most;
  }

  // After `first`: by captures, and among equals the stones with the fewest arrows.
  const std::vector<Placement>& ordered_moves(const State& state, std::optional<Move> first) {
    std::vector<Placement>& moves = moves_[count(state.empty)];
    moves.clear();
    append_distinct_placements(game(), state, moves);
    std::ranges::stable_sort(moves, {}, [&](const Placement& placement) {
      if (placement.move == first) return -kBeyondMargins;
      return game().my_stone(state, placement.move.slot).total() -
             (kSides * kMaxArrows + 1) * count(placement.captures);
    });
    return moves;
  }

  Solver solver_;  // Only counts the captures of a last move.
  int most_nodes_;
  std::optional<double> seconds_;
  CancelCheck check_cancelled_;
  std::vector<Entry> table_;
  std::vector<std::vector<Placement>> moves_;  // By the number of empty cells.
  std::uint64_t generation_ = 0;
  int nodes_ = 0;
};

}  // namespace

PlayerFactory alpha_beta_player(const Game& game, int nodes, const PlayerOptions& options) {
  return factory_of<AlphaBetaPlayer>(game, nodes, options);
}

}  // namespace boxilies
