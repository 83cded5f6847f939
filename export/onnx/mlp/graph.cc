#include "export/onnx/graph.h"

#include <algorithm>
#include <optional>

#include "agents/network/mlp/encoding.h"
#include "agents/network/mlp/network.h"
#include "agents/network/mlp/views.h"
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
  LinearForm is_theirs(int cell) const { return {{{layout_.theirs + cell, 1}}, 0, 1}; }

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
        encoding_(Game(weights.game), shape_.symmetric),
        views_(encoding_, shape_.width),
        facts_(game, encoding_.most_arrows()),
        side_traits_(kSides * (encoding_.most_arrows() + 1)) {}

  Graph build() && {
    Name hidden = embed();
    for (const std::string& name : linear_names(shape_)) {
      Name input = graph_.apply("Relu", {hidden});
      if (name == kHead && shape_.symmetric) input = graph_.apply("Mul", {input, input});
      const Name outputs = linear(name, input);
      hidden = name == kHead
                   ? outputs
                   : graph_.apply("Add", {hidden, graph_.apply("Reshape", {outputs},
                                                               {views_.count, views_.width})});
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

  // From [batch, views, width] to [batch, outputs].
  Name linear(const std::string& name, const Name& input) {
    Graph::Table columns = views_.images_of(name);
    const int outputs = static_cast<int>(columns.size()) / views_.count;
    for (int i = 0; i < std::ssize(columns); ++i) columns[i] += i / outputs * outputs;
    const Name all =
        graph_.apply("Reshape", {graph_.apply("Linear", {name, input})}, {std::ssize(columns)});
    const Name images = graph_.apply("Columns", {all, graph_.table(columns)});
    return graph_.apply("Sum", {graph_.apply("Reshape", {images}, {views_.count, outputs})}, {1});
  }

  // [batch, views, width]
  Name embed() {
    const int absent = encoding_.feature_count();
    const Lookups lookups = features();
    Name listed = lookups.emit(graph_);
    int size = lookups.size();
    if (encoding_.has_patterns()) {
      listed = graph_.apply("Concat", {listed, patterns()});
      size += game_.length();
    }
    Graph::Table columns;
    Graph::Table starts;
    Graph::Table images;
    for (auto first = views_.features.begin(); first != views_.features.end(); first += absent) {
      for (int column = 0; column < size; ++column) columns.push_back(column);
      starts.resize(columns.size(), static_cast<int>(images.size()));
      images.insert(images.end(), first, first + absent);
      images.push_back(absent);
    }
    const Name each = graph_.apply("Columns", {listed, graph_.table(columns)});
    const Name rows = graph_.apply(
        "Gather", {graph_.table(images), graph_.apply("Add", {each, graph_.table(starts)})});
    return graph_.apply("EmbeddingBag",
                        {kEmbedding, graph_.apply("Reshape", {rows}, {views_.count, size})});
  }

  // The most arrows on a side of any stone in the hands. [batch, 1]
  Name top_arrows() {
    Lookups tops;
    for (int owner = 0; owner < 2; ++owner) {
      for (int slot = 0; slot < game_.slots(); ++slot) {
        tops.add(facts_.stone(owner, slot), [&](int value) {
          return std::ranges::max(facts_.stone_of(value).value_or(Stone()).sides());
        });
      }
    }
    return graph_.apply(
        "Reshape", {graph_.apply("Largest", {graph_.apply("Float", {tops.emit(graph_)})}, {1})},
        {1});
  }

  // As Encoding::write_patterns(). [batch, open cells]
  Name patterns() {
    Lookups arrows;
    Lookups terms;
    Lookups starts;
    Graph::Table features;
    for (const int cell : Members(game_.open_cells())) {
      for (int side = 0; side < kSides; ++side) {
        const int other = game_.neighbour(cell, side);
        const LinearForm seen =
            other == kNoCell ? LinearForm() : facts_.neighbour(other, opposite(side));
        arrows.add(seen, [&](int value) { return facts_.neighbour_of(value).arrows; });
        terms.add(seen, [&](int value) {
          const Neighbour stone = facts_.neighbour_of(value);
          const bool is_exposed = stone.is_faced && stone.kind != Neighbour::kEmpty;
          return is_exposed ? encoding_.pattern_term(cell, side, stone.arrows) : 0;
        });
      }
      const int count = encoding_.pattern_count(cell);
      starts.add(facts_.is_theirs(cell),
                 [&](int owner) { return static_cast<int>(features.size()) + owner * count; });
      for (int i = 0; i < 2 * count; ++i) {
        features.push_back(i % count == 0 ? encoding_.feature_count()
                                          : encoding_.pattern_feature(cell, i / count, i % count));
      }
    }
    const Name lead =
        graph_.apply("Sub", {top_arrows(), graph_.apply("Float", {arrows.emit(graph_)})});
    const Name is_weak = graph_.apply("Relu", {graph_.apply("Sign", {lead})});
    const Name kept = graph_.apply("Mul", {is_weak, graph_.apply("Float", {terms.emit(graph_)})});
    const Name sums =
        graph_.apply("Sum", {graph_.apply("Reshape", {kept}, {game_.length(), kSides})}, {2});
    return graph_.apply(
        "Gather", {graph_.table(features),
                   graph_.apply("Add", {graph_.apply("Whole", {sums}), starts.emit(graph_)})});
  }

  // As Encoding::write_features(), but for the patterns.
  Lookups features() const {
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
    return features;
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
  Views views_;
  Facts facts_;
  int side_traits_;
  Graph graph_;
};

}  // namespace

Graph graph(const Weights& weights, const Games& games) {
  return NetworkGraph(weights, games.home()).build();
}

}  // namespace boxilies::mlp
