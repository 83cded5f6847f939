#include "agents/solver/alpha_beta.h"

#include <algorithm>
#include <utility>

#include "agents/solver/relaxation.h"

namespace boxilies::solving {
namespace {

// Nearer the end, searching again is quicker than a look in the table.
constexpr int kLeastStoredEmpties = 5;
// The first move tried nearly always settles it, so near the end few cells are listed at a time.
constexpr int kMostEmptiesByCell = 6;
// From here on threads share a position's moves.
constexpr int kLeastSharedEmpties = 8;
// Of the winning side, in each position of a proof.
constexpr int kTriesInProof = 4;

}  // namespace

struct AlphaBeta::Node {
  Node(const Board& board, const Deal& deal, const Position& given, int wanted, Aim first_aim)
      : position(given),
        empties(count(given.empty)),
        target(wanted),
        aim(first_aim),
        frontier(board, deal.stones, given) {}

  std::uint64_t hash_of(int work) const { return derive_seed(key[0] + target, work); }

  const Position& position;
  int empties;
  int target;
  Aim aim;
  Frontier frontier;
  Key key{};
  Claims* claims = nullptr;
  int tries = kTriesInProof;  // Only a proof counts them down.
  Bits relaxed = 0;           // The cells whose relaxed moves have been tried,
  Bits refuted = 0;           // and those of them where no move gains enough.
};

void AlphaBeta::enter(Deal& deal, const State& state, Claims* claims) {
  deal_ = &deal;
  claims_ = claims;
  root_ = {state.empty, state.mine, state.theirs, state.my_hand, state.their_hand, state.seat()};
  // Only as far as it is asked: for a whole 8×8 board these take megabytes.
  while (std::ssize(candidates_) <= count(state.empty)) {
    candidates_.emplace_back(candidates_.size() * game_.slots() * kSides);
  }
  for (const int cell : Members(state.mine | state.theirs)) {
    board_.place(state.stones[cell].bytes(), cell);
  }
}

Bounds AlphaBeta::obvious_gain() const {
  const Frontier frontier(board_, deal_->stones, root_);
  return {frontier.least_gain, frontier.most_gain};
}

int AlphaBeta::most_captures() const {
  return deal_->with_ending([&](const auto& ending) {
    int most = 0;
    for (const int cell : Members(root_.empty)) {
      if ((board_.neighbours(cell) & root_.theirs) == 0) continue;
      most = std::max(most, ending.my_best(board_, root_, cell).captures);
    }
    return most;
  });
}

std::vector<Move> AlphaBeta::moves() {
  const Node node(board_, *deal_, root_, 0, Aim::kExpectYes);
  Ordering ordering(*deal_, board_, root_, node.frontier);
  const std::span<Candidate> candidates = list_moves(node, ordering, root_.empty);
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  std::vector<Move> moves(candidates.size());
  std::ranges::transform(candidates, moves.begin(), &Candidate::move);
  return moves;
}

bool AlphaBeta::gains(int target) { return gains(root_, target, Aim::kExpectYes); }

bool AlphaBeta::gains(const Position& position, int target, Aim aim) {
  const int empties = count(position.empty);
  if (empties == 0) return target <= 0;
  if (empties == 2 || empties == 3) {
    return deal_->with_ending([&](const auto& ending) {
      if (empties == 2) return ending.gains_in_two(board_, position, target);
      const Bits distinct = deal_->stones[position.seat].distinct(position.my_hand);
      return ending.gains_in_three(board_, position, distinct, target);
    });
  }
  if (++nodes_ % kNodesPerPoll == 0) poll_(std::exchange(new_entries_, 0));
  const auto guess = [&](const auto& ending) {
    const Bits distinct = deal_->stones[1 - position.seat].distinct(position.their_hand);
    return ending.guess_gains_in_four(board_, position, distinct, target);
  };
  const bool hopes = aim == Aim::kExpectYes || aim == Aim::kProveYes;
  if (empties == 4 && hopes && deal_->with_ending(guess)) return true;

  Node node(board_, *deal_, position, target, aim);
  if (target <= node.frontier.least_gain) return true;
  if (target > node.frontier.most_gain) return false;
  const auto search = [&] {
    return aim == Aim::kProveNo ? any_cell_may_gain(node) : any_move_gains(node);
  };
  if (empties < kLeastStoredEmpties) return search();

  node.key = deal_->keys.of(board_, position, node.frontier);
  if (empties >= kLeastSharedEmpties) node.claims = claims_;
  Knowledge known = deal_->table.find(node.key);
  if (target <= known.lower) return true;
  if (target > known.upper) return false;
  const bool is_proof = aim == Aim::kProveYes || aim == Aim::kProveNo;
  const bool on_failure = aim == Aim::kProveNo;
  const auto proof = static_cast<std::uint8_t>(2 * (target + kMaxCells) + int{on_failure});
  if (is_proof && known.failed_proof == proof) return on_failure;

  const bool reached = search();
  if (is_proof && reached == on_failure) {
    known.failed_proof = proof;
  } else if (reached) {
    known.lower = static_cast<std::int8_t>(target);
  } else {
    known.upper = static_cast<std::int8_t>(target - 1);
  }
  known.empties = static_cast<std::uint8_t>(empties);
  new_entries_ += static_cast<std::size_t>(deal_->table.store(node.key, known));
  return reached;
}

bool AlphaBeta::any_move_gains(Node& node) {
  Ordering ordering(*deal_, board_, node.position, node.frontier);
  for (Bits rest = node.position.empty; rest != 0 && node.tries > 0;) {
    Bits cells = node.empties <= kMostEmptiesByCell ? ordering.likely_cells(rest) : rest;
    if (node.empties <= kMostEmptiesByCell && node.aim == Aim::kExpectNo) {
      const int cell = ordering.likeliest_cell(rest);
      rest ^= bit(cell);
      cells = is_refuted(node, cell) ? 0 : bit(cell);
    }
    rest &= ~cells;
    if (any_gains(node, list_moves(node, ordering, cells))) return true;
  }
  return false;
}

bool AlphaBeta::any_gains(Node& node, std::span<Candidate> moves) {
  auto put_off = moves.begin();
  for (auto next = moves.begin(); next != moves.end() && node.tries > 0; ++next) {
    std::iter_swap(next, std::ranges::max_element(next, moves.end(), {}, &Candidate::score));
    const int cell = next->move.cell;
    if (contains(node.refuted, cell)) continue;
    const int work = contains(node.relaxed, cell) ? kMaxCells + game_.action_of(next->move) : cell;
    const Claim claim(node.aim == Aim::kExpectNo ? node.claims : nullptr, node.hash_of(work));
    if (!claim.holds()) {
      std::iter_swap(put_off++, next);
      continue;
    }
    if (move_gains(node, *next)) return true;
    // Another thread may have found a move meanwhile.
    if (node.claims != nullptr && deal_->table.find(node.key).lower >= node.target) return true;
  }
  return std::any_of(moves.begin(), put_off,
                     [&](const Candidate& next) { return move_gains(node, next); });
}

bool AlphaBeta::move_gains(Node& node, const Candidate& candidate) {
  const Position& position = node.position;
  const Move move = candidate.move;
  Aim reply = Aim::kExpectYes;
  if (node.aim == Aim::kProveYes) {
    reply = Aim::kProveNo;
    --node.tries;
  } else if (node.aim == Aim::kExpectYes) {
    reply = node.aim = Aim::kExpectNo;  // If the likeliest move fails, probably all do.
  } else if (is_refuted(node, move.cell)) {
    return false;
  }
  const Bits captured =
      board_.beaten_by(position.seat, candidate.stone, move.cell) & position.theirs;
  board_.place(candidate.stone, move.cell);
  return !gains(position.after(move.slot, move.cell, captured),
                target_to_refute(node.target, captured), reply);
}

bool AlphaBeta::is_refuted(Node& node, int cell) {
  if (!contains(node.relaxed, cell) && !cell_may_gain(node, cell)) node.refuted |= bit(cell);
  node.relaxed |= bit(cell);
  return contains(node.refuted, cell);
}

bool AlphaBeta::any_cell_may_gain(const Node& node) {
  const Ordering ordering(*deal_, board_, node.position, node.frontier);
  Bits put_off = 0;
  for (Bits rest = node.position.empty; rest != 0;) {
    const int cell = ordering.likeliest_cell(rest);
    rest ^= bit(cell);
    const Claim claim(node.claims, node.hash_of(cell));
    if (!claim.holds()) {
      put_off |= bit(cell);
    } else if (cell_may_gain(node, cell)) {
      return true;
    }
  }
  for (const int cell : Members(put_off)) {
    if (cell_may_gain(node, cell)) return true;
  }
  return false;
}

bool AlphaBeta::cell_may_gain(const Node& node, int cell) {
  const Position& position = node.position;
  return deal_->with_ending([&](const auto& ending) {
    const RelaxedMoves moves(ending.attacks(position.seat), board_, position, node.frontier, cell);
    for (int i = 0; i < moves.size(); ++i) {
      const RelaxedMove move = moves[i];
      board_.place(position.seat, move.fewest, move.most, cell);
      if (!gains(move.after(position, cell), target_to_refute(node.target, move.captured),
                 Aim::kProveYes)) {
        return true;
      }
    }
    return false;
  });
}

std::span<Candidate> AlphaBeta::list_moves(const Node& node, Ordering& ordering, Bits cells) {
  Candidate* const first = candidates_[node.empties].data();
  Candidate* end = first;
  for (const int cell : Members(cells)) {
    Candidate* const start = end;
    end = write_candidates(board_, deal_->stones[node.position.seat], node.position, node.frontier,
                           cell, start);
    ordering.score(cell, {start, end});
  }
  return {first, end};
}

}  // namespace boxilies::solving
