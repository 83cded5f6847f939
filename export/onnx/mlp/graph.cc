#include "export/onnx/graph.h"

#include <algorithm>
#include <optional>

#include "agents/network/mlp/encoding.h"
#include "agents/network/mlp/network.h"
#include "env/vector/observation.h"

namespace boxilies::mlp {
namespace {

using Name = Graph::Name;

// What lies next to a cell on one side.
struct Neighbour {
  enum Kind : std::uint8_t { kMine, kTheirs, kEmpty };

  Kind kind;
  int arrows;     // That face the cell.
  bool is_faced;  // Whether the cell itself is empty.
};

// The facts about a position that Encoding needs, as linear forms of the observation.
class Facts {
 public:
  Facts(const Game& game, int most_arrows) : game_(game), layout_(game), base_(most_arrows + 1) {}

  LinearForm is_empty(int cell) const { return {{{layout_.empty + cell, 1}}, 0, 1}; }

  LinearForm neighbour(int cell, int side) const {
    const int other = game_.neighbour(cell, side);
    return {{{layout_.arrows + other * kSides + opposite(side), 1},
             {layout_.theirs + other, base_},
             {layout_.empty + other, 2 * base_},
             {layout_.empty + cell, 3 * base_}},
            0,
            6 * base_ - 1};
  }
  Neighbour neighbour_of(int value) const {
    return {static_cast<Neighbour::Kind>(value / base_ % 3), value % base_, value >= 3 * base_};
  }

  // 0 once it is played, else 1 more than its arrows as the digits of a number.
  LinearForm stone(int owner, int slot) const {
    LinearForm form{{{(owner == 0 ? layout_.my_hand : layout_.their_hand) + slot, 1}}, 0, 1};
    for (int side = 0; side < kSides; ++side, form.most *= base_) {
      const int first = owner == 0 ? layout_.my_arrows : layout_.their_arrows;
      form.weights[first + slot * kSides + side] = form.most;
    }
    return form;
  }
  std::optional<Stone> stone_of(int value) const {
    if (value-- == 0) return std::nullopt;
    return Stone(value % base_, value / base_ % base_, value / base_ / base_ % base_,
                 value / base_ / base_ / base_);
  }

  // Of the mover's stone, once it is turned.
  LinearForm arrows(int slot, int turns, int side) const {
    const int unturned = (side + kSides - turns) % kSides;
    return {{{layout_.my_arrows + slot * kSides + unturned, 1}}, 0, base_ - 1};
  }

  LinearForm ply() const {
    LinearForm form{{}, 0, game_.length()};
    add_each(form, layout_.mine, game_.cells(), 1);
    add_each(form, layout_.theirs, game_.cells(), 1);
    return form;
  }

  // As margin_without_captures().
  LinearForm margin() const {
    const int widest = game_.length() + game_.slots();
    LinearForm form{{}, -widest, widest};
    add_each(form, layout_.mine, game_.cells(), 1);
    add_each(form, layout_.theirs, game_.cells(), -1);
    if (game_.spec().scoring == Scoring::kBoard) {
      // The seat tells whether an odd number of cells is empty.
      form.constant = game_.length() % 2;
      form.weights[layout_.seat] = 1 - 2 * form.constant;
    } else {
      add_each(form, layout_.my_hand, game_.slots(), 1);
      add_each(form, layout_.their_hand, game_.slots(), -1);
    }
    return form;
  }

 private:
  static void add_each(LinearForm& form, int first, int size, int weight) {
    for (int entry = first; entry < first + size; ++entry) form.weights[entry] = weight;
  }

  const Game& game_;
  ObservationLayout layout_;
  int base_;
};

class NetworkGraph {
 public:
  NetworkGraph(const Weights& weights, const Game& game)
      : shape_(weights.shape),
        game_(game),
        encoding_(Game(weights.game)),
        facts_(game, encoding_.most_arrows()),

        side_traits_(kSides * (encoding_.most_arrows() + 1)) {}

  Graph build() && {
    Name hidden = embed();
    for (const std::string& name : linear_names(shape_)) {
      const Name outputs = graph_.apply("Linear", {name, graph_.apply("Relu", {hidden})});
      hidden = name == kHead ? outputs : graph_.apply("Add", {hidden, outputs});
    }
    add_policy(hidden);
    add_value(hidden);
    return std::move(graph_);
  }

 private:
  int kind_of(int stone_code) const {
    const std::optional<Stone> stone = facts_.stone_of(stone_code);
    return stone ? encoding_.kind_of(*stone) : Encoding::kUnknown;
  }

  // As Encoding::write_features().
  Name embed() {
    const int absent = encoding_.feature_count();
    Lookups features;
    for (const int cell : Members(game_.open_cells())) {
      features.add(facts_.is_empty(cell), [&](int is_empty) {
        return is_empty != 0 ? encoding_.empty_feature(cell) : absent;
      });
    }
    encoding_.for_each_link([&](int cell, int side) {
      features.add(facts_.neighbour(cell, side), [&](int value) {
        const Neighbour other = facts_.neighbour_of(value);
        if (!other.is_faced || other.kind == Neighbour::kEmpty) return absent;
        return encoding_.facing_feature(cell, side, other.kind, other.arrows);
      });
    });
    for (int owner = 0; owner < 2; ++owner) {
      for (int slot = 0; slot < game_.slots(); ++slot) {
        features.add(facts_.stone(owner, slot), [&](int value) {
          const int kind = kind_of(value);
          return kind == Encoding::kUnknown ? absent : encoding_.hand_feature(owner, kind);
        });
      }
    }
    features.add(facts_.ply(), [&](int ply) {
      return ply < game_.length() ? encoding_.ply_feature(ply) : absent;
    });
    features.add(facts_.margin(), [&](int margin) {
      const int widest = encoding_.widest_margin();
      return encoding_.margin_feature(std::clamp(margin, -widest, widest));
    });

    return graph_.apply("EmbeddingBag", {kEmbedding, features.emit(graph_)});
  }

  // A turned stone has five traits: the arrows on each side, and its group. These are all there
  // are.
  int trait_count() const {
    int groups = 0;
    for (int kind = 0; kind < std::ssize(encoding_.kinds()); ++kind) {
      groups = std::max(groups, encoding_.group_of(kind) + 1);
    }
    return side_traits_ + groups;
  }

  // As Encoding::terms_of(): the output that each trait earns on each cell. [batch, traits * cells]
  Lookups terms_of_traits() const {
    Lookups terms;
    for (int trait = 0; trait < trait_count(); ++trait) {
      const int side = trait % kSides;
      const int arrows = trait / kSides;
      for (int cell = 0; cell < game_.cells(); ++cell) {
        const bool is_open = contains(game_.open_cells(), cell);
        if (is_open && trait >= side_traits_) {
          terms.add_constant(encoding_.stone_output(cell, trait - side_traits_));
        } else if (!is_open || arrows == 0 || game_.neighbour(cell, side) == kNoCell) {
          terms.add_constant(encoding_.no_output());
        } else {
          terms.add(facts_.neighbour(cell, side), [&](int value) {
            const Neighbour other = facts_.neighbour_of(value);
            if (other.kind == Neighbour::kEmpty) {
              return encoding_.exposed_output(cell, side, arrows);
            }
            const bool captures = other.kind == Neighbour::kTheirs && arrows > other.arrows;
            return captures ? encoding_.capture_output(cell, side) : encoding_.no_output();
          });
        }
      }
    }
    return terms;
  }

  // [batch, slots * turns * 5]
  Lookups traits_of_choices() const {
    Lookups traits;
    for (int slot = 0; slot < game_.slots(); ++slot) {
      for (int turns = 0; turns < kSides; ++turns) {
        for (int side = 0; side < kSides; ++side) {
          traits.add(facts_.arrows(slot, turns, side),
                     [&](int arrows) { return arrows * kSides + side; });
        }
        traits.add(facts_.stone(0, slot), [&](int value) {
          const int kind = kind_of(value);
          return kind == Encoding::kUnknown ? 0 : side_traits_ + encoding_.group_of(kind);
        });
      }
    }
    return traits;
  }

  // The logits are one product, [choices, traits] x [traits, cells], in the order of the actions.
  void add_policy(const Name& outputs) {
    const Name terms =
        graph_.apply("Reshape", {graph_.apply("Terms", {outputs, terms_of_traits().emit(graph_)})},
                     {trait_count(), game_.cells()});
    const Name listed = graph_.apply("Reshape", {traits_of_choices().emit(graph_)},
                                     {game_.slots() * kSides, 1 + kSides});
    const Name has_trait = graph_.apply("Count", {listed}, {trait_count()});
    graph_.logits = graph_.apply("Reshape", {graph_.apply("MatMul", {has_trait, terms})},
                                 {game_.action_count()});
  }

  // As Encoding::value_of().
  void add_value(const Name& outputs) {
    std::vector<std::int32_t> columns;
    Lookups margins;
    for (int captures = -encoding_.most_captures_to_come();
         captures <= encoding_.most_captures_to_come(); ++captures) {
      columns.push_back(encoding_.value_output(captures));
      margins.add(facts_.margin(), [&](int margin) { return margin + 2 * captures; });
    }
    const Name probabilities =
        graph_.apply("Softmax", {graph_.apply("Columns", {outputs, graph_.table(columns)})});
    const auto expected = [&](const Name& results) {
      return graph_.apply("Sum", {graph_.apply("Mul", {probabilities, results})}, {1});
    };
    const Name final_margins = graph_.apply("Float", {margins.emit(graph_)});
    graph_.value = expected(graph_.apply("Sign", {final_margins}));
    graph_.margin = expected(final_margins);
  }

  NetworkShape shape_;
  const Game& game_;
  Encoding encoding_;
  Facts facts_;

  int side_traits_;
  Graph graph_;
};

}  // namespace

Graph graph(const Weights& weights, const Games& games) {
  return NetworkGraph(weights, games.home()).build();
}

}  // namespace boxilies::mlp
