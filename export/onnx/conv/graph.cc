#include "export/onnx/graph.h"

#include <algorithm>
#include <array>
#include <functional>

#include "agents/network/conv/network.h"
#include "env/vector/observation.h"
#include "export/onnx/term.h"

namespace boxilies::conv {
namespace {

// The features of features.cc and the network of network.h, with every cell a node and every slot a
// stone, masked. In shapes, N is the cells, S the slots and T the allowed turns. In a frame the
// rules are inputs: T is 4, and a turn that isn't allowed repeats one that is.
class NetworkGraph {
 public:
  NetworkGraph(const Weights& weights, const Games& games)
      : game_(games.board()),
        frame_(games.frame()),
        shape_(weights.shape),
        n_(frame_.cells()),
        s_(frame_.slots),
        t_(count(allowed_turns(game_.spec().rotation))) {}

  Graph build() {
    read_observation();
    read_exposed_sides();
    const Term nodes = embed_cells();
    const std::array<Term, 2> stones = {embed_hand(0), embed_hand(1)};
    run_network(nodes, stones);
    return std::move(graph_);
  }

 private:
  struct Hand {
    Term held;     // [S, 1]
    Term size;     // [1, 1]
    Term arrows;   // [S, 4]
    Term turned;   // [S, T, 4]
    Term against;  // [S, 4]: the most arrows that it can set against a side that points that way.
  };

  Term turned_of(const Term& arrows, int turns) const {
    return arrows.as({s_ * kSides})
        .take(s_ * turns * kSides,
              [&](int i) {
                return i / kSides / turns * kSides +
                       ((i - i / kSides % turns * (kSides / turns)) & 3);
              })
        .as({s_, turns, kSides});
  }
  Term allowed_turns_of(const Term& arrows) const {
    if (!frame_.shows_rules) return turned_of(arrows, t_);
    const Term half = turned_of(arrows, 2);
    const Term halves = half.as({s_, 1, 2 * kSides}) * half.constant({1, 1}, {2, 1});
    const Term is_any = (turns_ + -2).positive().as({1, 1, 1});
    const Term is_none = (turns_ + -1).is_zero().as({1, 1, 1});
    return turned_of(arrows, kSides) * is_any + arrows.as({s_, 1, kSides}) * is_none +
           halves.as({s_, kSides, kSides}) * (is_any + is_none).is_zero();
  }
  static Term opposite_sides(const Term& x) { return x.slice(2, 2).with("Concat", x.slice(0, 2)); }

  void read_observation() {
    const ObservationLayout layout(frame_);
    const Term entries = Term{&graph_, "observation"}.apply("Float");
    if (frame_.shows_rules) {
      turns_ = entries.slice(layout.turns, 1);
      hands_score_ = entries.slice(layout.hands_score, 1);
    }
    arrows_ = entries.slice(layout.arrows, n_ * kSides).as({n_, kSides});
    empty_ = entries.slice(layout.empty, n_).as({n_, 1});
    for (int player = 0; player < 2; ++player) {
      owned_[player] = entries.slice(player == 0 ? layout.mine : layout.theirs, n_).as({n_, 1});
      Hand& hand = hands_[player];
      hand.held = entries.slice(player == 0 ? layout.my_hand : layout.their_hand, s_).as({s_, 1});
      hand.size = hand.held.sum(1).as({1, 1});
      hand.arrows = entries.slice(player == 0 ? layout.my_arrows : layout.their_arrows, s_ * kSides)
                        .as({s_, kSides});
      hand.turned = allowed_turns_of(hand.arrows);
      hand.against = opposite_sides(hand.turned.largest(2));
    }
    has_neighbour_ = entries.constant(
        Term::tabulated(
            n_ * kSides,
            [&](int i) { return game_.neighbour(i / kSides, i % kSides) == kNoCell ? 0 : 1; }),
        {n_, kSides});
    open_ = beside(empty_).as({n_, kSides}) * has_neighbour_;
  }

  int neighbour_of(int i) const { return std::max(0, game_.neighbour(i / kSides, i % kSides)); }
  // From [N, X] to [N * 4, X]: that of each neighbour, or anything where there is none.
  Term beside(const Term& x) const {
    return x.take(n_ * kSides, [&](int i) { return neighbour_of(i); });
  }
  // Of [N, 4]: what the neighbour has on the side that faces this one.
  Term across(const Term& x) const {
    return x.as({n_ * kSides})
               .take(n_ * kSides,
                     [&](int i) { return neighbour_of(i) * kSides + opposite(i % kSides); })
               .as({n_, kSides}) *
           has_neighbour_;
  }
  // From [rows, 4] to [rows, S, 4]: whether each stone of the player beats each side.
  Term beats(int player, const Term& sides, int rows) const {
    return (hands_[player].against.as({1, s_, kSides}) - sides.as({rows, 1, kSides})).positive();
  }
  Term share(const Term& part, const Term& whole) const {
    return lookup<2>(share_of, {part, whole}, {s_ * t_ + 1, s_ * t_ + 1});
  }
  Term share_beating(int player, const Term& sides, int rows) const {
    return share(beats(player, sides, rows).sum(2), hands_[player].size);
  }

  void read_exposed_sides() {
    const std::array shares = {share_beating(0, arrows_, n_) * open_,
                               share_beating(1, arrows_, n_) * open_};
    by_other_ = owned_[0] * shares[1] + owned_[1] * shares[0];
    by_owner_ = owned_[0] * shares[0] + owned_[1] * shares[1];
    live_ = by_other_.sum(2).positive().as({n_, 1});
  }

  // The arrows, as [1, 4], that at most half of a hand beats.
  Term sound_arrows(int player) const {
    const Term all =
        empty_.constant(Term::tabulated(kMaxArrows * kSides, [](int i) { return i / kSides; }),
                        {kMaxArrows, 1, kSides});
    const Term beating = (hands_[player].against.as({1, s_, kSides}) - all).positive().sum(2);
    return (beating * 2 - hands_[player].size).positive().sum(1).as({1, kSides});
  }
  Term safe_arrows(int player) const { return hands_[player].against.largest(1).as({1, kSides}); }

  // [N, 3]
  Term moves_rows(int player) const {
    const Hand& hand = hands_[player];
    const Term turned = hand.turned.as({1, s_, t_, kSides});
    const auto wide = [&](const Term& x) { return x.as({n_, 1, 1, kSides}); };
    const Term targets = beside(owned_[1 - player]).as({n_, kSides}) * has_neighbour_;
    const Term captures =
        ((turned - wide(across(arrows_))).positive() * wide(targets)).sum(4).at_most(3);
    const auto row = [&](int safety, const Term& level, const Term& able) {
      const Term stones = share(able.largest(3).sum(2).as({n_, 1}), hand.size);
      return lookup<2>([&](int a, int b) { return node_row::moves(player, safety, a, b); },
                       {level.largest(3).largest(2).as({n_, 1}), stones},
                       {node_row::kLevels, kShares});
    };
    const auto careful_row = [&](int safety, const Term& needed) {
      const Term careful =
          ((needed.as({1, 1, 1, kSides}) - turned).relu() * wide(open_)).sum(4).is_zero() *
          hand.held.as({1, s_, 1});
      return row(safety, careful * (captures + 1), careful);
    };
    return row(0, captures + 1, captures.positive())
        .with("Concat", careful_row(1, safe_arrows(1 - player)))
        .with("Concat", careful_row(2, sound_arrows(1 - player)));
  }

  // [N, 4], for an empty cell.
  Term facing_rows() const {
    const auto safe_share = [&](int player) {
      const Hand& hand = hands_[player];
      const Term safe = (safe_arrows(1 - player) - hand.turned.largest(2)).is_zero() * hand.held;
      return share(safe.sum(1).as({1, kSides}), hand.size);
    };
    const auto elsewhere = [&](const Term& shares) {
      return (shares.sum(2).as({n_, 1}) - shares).positive();
    };
    const Term stones = lookup<5>(
        node_row::facing_stone,
        {owned_[1], by_other_, by_owner_.positive(), elsewhere(by_other_), elsewhere(by_owner_)},
        {2, kShares, 2, 2, 2});
    return open_ * lookup<2>(node_row::facing_empty, {safe_share(0), safe_share(1)},
                             {kShares, kShares}) +
           across(stones * live_);
  }

  // [N, 1]: the size of an empty cell's region. It also counts the odd ones.
  Term region_sizes() {
    const auto matrix = [&](const auto& holds) {
      return empty_.constant(
          Term::tabulated(n_ * n_, [&](int i) { return holds(i / n_, i % n_) ? 1 : 0; }), {n_, n_});
    };
    Term joined = matrix([&](int a, int b) { return a == b || contains(game_.neighbours(a), b); }) *
                  empty_ * empty_.as({1, n_});
    for (int reach = 1; reach < n_; reach *= 2) joined = joined.with("MatMul", joined).positive();
    const Term sizes = joined.sum(2).as({n_, 1});
    const Term is_first = (joined * matrix([](int a, int b) { return b < a; })).sum(2).is_zero();
    odd_regions_ =
        (is_first.as({n_, 1}) * lookup<1>([](int size) { return size % 2; }, {sizes}, {n_ + 1}))
            .sum(1);
    return sizes;
  }

  Term embed_cells() {
    const Term kinds =
        beside(empty_ + live_ * (owned_[1] + node_row::kMine)).as({n_, kSides}) * has_neighbour_;
    const Term pattern = (kinds * kinds.constant({1, 4, 16, 64}, {kSides})).sum(2).as({n_, 1});
    const Term of_empty =
        facing_rows()
            .with("Concat", lookup<1>(node_row::shape, {pattern}, {256}))
            .with("Concat", lookup<1>(node_row::region, {region_sizes()}, {n_ + 1}))
            .with("Concat", moves_rows(0))
            .with("Concat", moves_rows(1));
    const Term of_stone =
        (lookup<3>(node_row::exposed, {owned_[1], by_other_, by_owner_}, {2, kShares, kShares}) *
         open_)
            .with("Concat", of_empty.slice(kSides, kNodeFeatures - kSides) * node_row::kNothing);
    return (of_empty * empty_ + of_stone * live_).rows_of(kNodeEmbedding).sum(2);
  }

  // [S, kStoneWidth]
  Term embed_hand(int player) const {
    const Hand& hand = hands_[player];
    const Hand& other = hands_[1 - player];
    const Term beaten_by = share_beating(1 - player, hand.arrows, s_);
    const Term weaker =
        (hand.arrows.as({s_, 1, 1, kSides}) - opposite_sides(other.turned).as({1, s_, t_, kSides}))
            .positive();
    const Term beaten = (weaker.sum(3) * other.held.as({1, s_, 1})).sum(2);
    const Term beats_sides = frame_.shows_rules
                                 ? share(beaten * (turns_ / turns_.number(kSides)).as({1, 1}),
                                         other.size * turns_.as({1, 1}))
                                 : share(beaten, other.size * t_);
    const Term kind =
        (hand.turned.apply("Whole") * hand.turned.wholes({1, 16, 256, 4096})).sum(3).largest(2);
    const Term gap = (kind.as({s_, 1}) - kind.as({1, s_})).apply("Float").apply("Sign");
    const Term copies =
        ((gap * gap).is_zero() * hand.held.as({1, s_})).sum(2).as({s_, 1}).at_least(1);
    const Term attackers =
        beats(player, arrows_, n_) * (open_ * owned_[1 - player]).as({n_, 1, kSides});
    const Term is_alone = (attackers.sum(2) + -1).is_zero().as({n_, 1, kSides});
    const Term needed = (attackers * is_alone).sum(3).sum(1).positive().as({s_, 1});
    return lookup<2>(stone_row::side, {beaten_by, beats_sides}, {kShares, kShares})
        .with("Concat", lookup<2>(stone_row::axis, {beaten_by.slice(0, 2), beaten_by.slice(2, 2)},
                                  {kShares, kShares}))
        .with("Concat", lookup<1>(stone_row::copies, {copies}, {s_ + 1}))
        .with("Concat", lookup<1>(stone_row::needed, {needed}, {2}))
        .rows_of(kStoneEmbedding)
        .sum(2)
        .relu();
  }

  // [2 * width]
  Term embed_position() {
    const Term empties = empty_.sum(1);
    const auto by_empties = [&](const auto& function) {
      return lookup<1>(function, {empties}, {n_ + 1});
    };
    const Term my_size = hands_[0].size.as({1});
    const Term their_size = hands_[1].size.as({1});
    const auto to_be_placed = [&] { return by_empties([](int number) { return number % 2; }); };
    const auto by_rule = [&] {
      if (frame_.shows_rules) {
        return (my_size - their_size) * hands_score_ + to_be_placed() * hands_score_.is_zero();
      }
      return game_.spec().scoring == Scoring::kBoard ? to_be_placed() : my_size - their_size;
    };
    lead_ = (owned_[0] - owned_[1]).sum(1) + by_rule();
    const auto rotation_row = [](int turns) {
      return position_row::rotation(rotation_with(turns));
    };
    const auto spare = [&](int player, const Term& size) {
      const Term stones =
          size - by_empties([&](int number) { return placements_of(player, number); });
      return lookup<1>([&](int number) { return position_row::spare(player, number); },
                       {stones.relu()}, {s_ + 1});
    };
    return by_empties(position_row::empties)
        .with("Concat", spare(0, my_size))
        .with("Concat", spare(1, their_size))
        .with("Concat", frame_.shows_rules ? lookup<1>(rotation_row, {turns_}, {kSides + 1})
                                           : by_empties([&](int) { return rotation_row(t_); }))
        .with("Concat", lookup<1>(position_row::odd_regions, {odd_regions_}, {n_ + 1}))
        .with("Concat", by_lead(position_row::lead))
        .rows_of(kPositionEmbedding)
        .sum(1);
  }

  Term by_lead(const std::function<int(int)>& function) const {
    const int most = n_ + s_;
    return lookup<1>([&](int raised) { return function(raised - most); }, {lead_ + most},
                     {2 * most + 1});
  }

  // For rows after ReLU, and a mask of [rows, 1].
  static Term pooled(const Term& rows, const Term& mask) {
    const Term sum = (rows * mask).sum(1);
    return (sum / mask.sum(1).at_least(1))
        .with("Concat", sum / sum.number(static_cast<int>(1 / kSumScale)));
  }

  void run_network(Term h, const std::array<Term, 2>& stones) {
    const int width = padded(shape_.width);
    const Term is_node = empty_ + live_;
    const Term linked = (open_ * is_node + beside(live_).as({n_, kSides}) * has_neighbour_ * empty_)
                            .as({n_, kSides, 1});
    Term g = embed_position() + pooled(stones[0], hands_[0].held)
                                    .with("Concat", pooled(stones[1], hands_[1].held))
                                    .through("hands");
    for (int block = 0; block < shape_.layers; ++block) {
      const Term mixed = h.through(block_name(block, "mix"));
      const Term u = mixed.slice(0, width) +
                     (beside(mixed.slice(width, width)).as({n_, kSides, width}) * linked).sum(2) +
                     g.through(block_name(block, "broadcast")).as({1, width});
      h = h + u.through(block_name(block, "out"));
      g = g + pooled(u.relu(), is_node).through(block_name(block, "pool"));
    }
    add_policy(h.through("policy"), stones[0]);
    add_value(g.through("value_hidden").through("value"));
  }

  // As write_logits().
  void add_policy(const Term& outputs, const Term& stones) {
    const int choices = s_ * kSides;
    const Term turned = turned_of(hands_[0].arrows, kSides);
    const Term terms =
        outputs.slice(kOwnTerms, kSideTerms).as({n_, 1, kSideTerms}) +
        beside(outputs.slice(kNeighbourTerms, kSideTerms)).as({n_, kSides, kSideTerms});
    const Term targets = (beside(owned_[1]).as({n_, kSides}) * has_neighbour_).as({1, n_, kSides});
    const Term captures =
        (turned.as({choices, 1, kSides}) - across(arrows_).as({1, n_, kSides})).positive() *
        targets;
    const Term open = open_.as({1, n_, kSides});
    const Term first = open.constant(
        Term::tabulated(n_ * kSides, [](int i) { return i * kSideTerms; }), {n_, kSides});
    const Term index = first + captures * kShares +
                       open * share_beating(1, turned, choices).as({choices, 1, kSides});
    const Term of_sides = terms.as({n_ * kSides * kSideTerms})
                              .with("Terms", index.as({choices * n_ * kSides}).apply("Whole"));
    const Term of_stones =
        (stones.as({s_, 1, kStoneWidth}) * outputs.slice(0, kStoneWidth).as({1, n_, kStoneWidth}))
            .sum(3);
    graph_.logits =
        ((of_sides.as({choices, n_, kSides}) * (captures + open)).sum(3).as({s_, kSides, n_}) +
         of_stones.as({s_, 1, n_}))
            .as({frame_.action_count()})
            .name;
  }

  // As OutcomeProbabilities.
  void add_value(const Term& outputs) {
    const auto most = static_cast<int>(kMostLogSharpness);
    const Term margin = lead_ + outputs.slice(0, 1) * 2;
    const Term sharpness = outputs.slice(1, 1).at_most(most).at_least(-most).apply("Exp");
    const Term draw_width = by_lead([](int lead) { return lead % 2 == 0 ? 1 : 0; });
    const auto chance = [&](const Term& lead) { return (sharpness * lead).apply("Sigmoid"); };
    graph_.value = (chance(margin - draw_width) + chance(margin + draw_width) + -1).sum(1).name;
    graph_.margin = margin.sum(1).name;
  }

  Game game_;
  Frame frame_;
  NetworkShape shape_;
  int n_;
  int s_;
  int t_;
  Graph graph_;

  std::array<Hand, 2> hands_;
  std::array<Term, 2> owned_;  // [N, 1]
  Term empty_;                 // [N, 1]
  Term live_;                  // [N, 1]
  Term arrows_;                // [N, 4]
  Term has_neighbour_;         // [N, 4]
  Term open_;                  // [N, 4]: the side faces an empty cell.
  Term by_other_;              // [N, 4]: the shares that beat a stone's open sides.
  Term by_owner_;
  Term odd_regions_;  // [1]
  Term lead_;         // [1]
  Term turns_;        // [1]. These two only in a frame.
  Term hands_score_;
};

}  // namespace

Graph graph(const Weights& weights, const Games& games) {
  return NetworkGraph(weights, games).build();
}

}  // namespace boxilies::conv
