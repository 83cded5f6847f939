#include "agents/export/onnx_network.h"

#include <algorithm>
#include <array>
#include <optional>

#include "agents/export/onnx_lookups.h"
#include "agents/network/mlp/encoding.h"
#include "env/io/game_file.h"
#include "env/vector/observation.h"

namespace boxilies {
namespace {

using onnx::Lookups;
using onnx::Name;
using onnx::Reading;

// What lies next to a cell on one side.
struct Neighbour {
  enum Kind : std::uint8_t { kMine, kTheirs, kEmpty };

  Kind kind;
  int arrows;     // That face the cell.
  bool is_faced;  // Whether the cell itself is empty.
};

// The facts about a position that Encoding needs, as readings of the observation.
class Readings {
 public:
  Readings(const Game& game, int most_arrows)
      : game_(game), layout_(game), base_(most_arrows + 1) {}

  Reading is_empty(int cell) const { return {{{layout_.empty + cell, 1}}, 0, 1}; }

  Reading neighbour(int cell, int side) const {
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
  Reading stone(int owner, int slot) const {
    Reading reading{{{(owner == 0 ? layout_.my_hand : layout_.their_hand) + slot, 1}}, 0, 1};
    for (int side = 0; side < kSides; ++side, reading.most *= base_) {
      const int first = owner == 0 ? layout_.my_arrows : layout_.their_arrows;
      reading.weights[first + slot * kSides + side] = reading.most;
    }
    return reading;
  }
  std::optional<Stone> stone_of(int value) const {
    if (value-- == 0) return std::nullopt;
    return Stone(value % base_, value / base_ % base_, value / base_ / base_ % base_,
                 value / base_ / base_ / base_);
  }

  // Of the mover's stone, once it is turned.
  Reading arrows(int slot, int turns, int side) const {
    const int unturned = (side + kSides - turns) % kSides;
    return {{{layout_.my_arrows + slot * kSides + unturned, 1}}, 0, base_ - 1};
  }

  Reading ply() const {
    Reading reading{{}, 0, game_.length()};
    add_each(reading, layout_.mine, game_.cells(), 1);
    add_each(reading, layout_.theirs, game_.cells(), 1);
    return reading;
  }

  // As margin_without_captures().
  Reading margin() const {
    const int widest = game_.length() + game_.slots();
    Reading reading{{}, -widest, widest};
    add_each(reading, layout_.mine, game_.cells(), 1);
    add_each(reading, layout_.theirs, game_.cells(), -1);
    if (game_.spec().scoring == Scoring::kBoard) {
      // The seat tells whether an odd number of cells is empty.
      reading.constant = game_.length() % 2;
      reading.weights[layout_.seat] = 1 - 2 * reading.constant;
    } else {
      add_each(reading, layout_.my_hand, game_.slots(), 1);
      add_each(reading, layout_.their_hand, game_.slots(), -1);
    }
    return reading;
  }

 private:
  static void add_each(Reading& reading, int first, int size, int weight) {
    for (int entry = first; entry < first + size; ++entry) reading.weights[entry] = weight;
  }

  const Game& game_;
  ObservationLayout layout_;
  int base_;
};

class NetworkGraph {
 public:
  NetworkGraph(const Weights& weights, const Game& game)
      : weights_(weights),
        game_(game),
        encoding_(Game(weights.game)),
        read_(game, encoding_.most_arrows()),
        entries_(ObservationLayout(game).size),
        side_traits_(kSides * (encoding_.most_arrows() + 1)) {}

  std::string model() {
    observation_ =
        graph_.cast(graph_.input("observation", onnx::Type::kInt8, {entries_}), onnx::Type::kFloat);
    const Name mask = graph_.input("action_mask", onnx::Type::kBool, {game_.action_count()});
    Name hidden = embed();
    for (int layer = 0; layer < weights_.shape.layers; ++layer) {
      hidden = graph_.apply("Add", {hidden, linear_of_relu(layer_name(layer), hidden)});
    }
    const Name outputs = linear_of_relu(kHead, hidden);
    add_policy(outputs, mask);
    add_value(outputs);
    return graph_.model({{"format_version", "1"}, {"game", game_to_json(game_.spec())}});
  }

 private:
  Name look_up(const Lookups& lookups) { return lookups.emit(graph_, observation_, entries_); }

  Name linear_of_relu(const std::string& name, const Name& hidden) {
    const Array& weight = weights_.arrays.at(name + ".weight");
    const Array& bias = weights_.arrays.at(name + ".bias");
    return graph_.apply("Gemm",
                        {graph_.apply("Relu", {hidden}), graph_.floats(weight.shape, weight.values),
                         graph_.floats(bias.shape, bias.values)});
  }

  int kind_of(int stone_reading) const {
    const std::optional<Stone> stone = read_.stone_of(stone_reading);
    return stone ? encoding_.kind_of(*stone) : Encoding::kUnknown;
  }

  // As Encoding::write_features(). A feature that is absent names an added row of zeros.
  Name embed() {
    const int absent = encoding_.feature_count();
    Lookups features;
    for (const int cell : Members(game_.open_cells())) {
      features.add(read_.is_empty(cell), [&](int is_empty) {
        return is_empty != 0 ? encoding_.empty_feature(cell) : absent;
      });
    }
    encoding_.for_each_link([&](int cell, int side) {
      features.add(read_.neighbour(cell, side), [&](int value) {
        const Neighbour other = read_.neighbour_of(value);
        if (!other.is_faced || other.kind == Neighbour::kEmpty) return absent;
        return encoding_.facing_feature(cell, side, other.kind, other.arrows);
      });
    });
    for (int owner = 0; owner < 2; ++owner) {
      for (int slot = 0; slot < game_.slots(); ++slot) {
        features.add(read_.stone(owner, slot), [&](int value) {
          const int kind = kind_of(value);
          return kind == Encoding::kUnknown ? absent : encoding_.hand_feature(owner, kind);
        });
      }
    }
    features.add(read_.ply(), [&](int ply) {
      return ply < game_.length() ? encoding_.ply_feature(ply) : absent;
    });
    features.add(read_.margin(), [&](int margin) {
      const int widest = encoding_.widest_margin();
      return encoding_.margin_feature(std::clamp(margin, -widest, widest));
    });

    std::vector<float> rows = weights_.arrays.at(kEmbedding).values;
    rows.resize(rows.size() + weights_.shape.width);
    const Name table = graph_.floats({absent + 1, weights_.shape.width}, rows);
    return graph_.sum(graph_.apply("Gather", {table, look_up(features)}), 1);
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
          terms.add(read_.neighbour(cell, side), [&](int value) {
            const Neighbour other = read_.neighbour_of(value);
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
          traits.add(read_.arrows(slot, turns, side),
                     [&](int arrows) { return arrows * kSides + side; });
        }
        traits.add(read_.stone(0, slot), [&](int value) {
          const int kind = kind_of(value);
          return kind == Encoding::kUnknown ? 0 : side_traits_ + encoding_.group_of(kind);
        });
      }
    }
    return traits;
  }

  // The logits are one product, [choices, traits] x [traits, cells], in the order of the actions.
  void add_policy(const Name& outputs, const Name& mask) {
    const int traits = trait_count();
    const Name with_zero = graph_.pad_rows(outputs);
    const Name terms = graph_.reshape_rows(
        graph_.apply("GatherElements", {with_zero, look_up(terms_of_traits())}, {{"axis", 1}}),
        {traits, game_.cells()});
    std::vector<float> identity(traits * traits);
    for (int trait = 0; trait < traits; ++trait) identity[trait * traits + trait] = 1;
    const Name listed =
        graph_.reshape_rows(look_up(traits_of_choices()), {game_.slots() * kSides, 1 + kSides});
    const Name has_trait =
        graph_.sum(graph_.apply("Gather", {graph_.floats({traits, traits}, identity), listed}), 2);
    const Name logits =
        graph_.reshape_rows(graph_.apply("MatMul", {has_trait, terms}), {game_.action_count()});

    // Finite, and then masked again, so that a finished game gets zeros and no NaN.
    const Name never = graph_.floats({}, std::array{-1e30F});
    const Name probabilities =
        graph_.apply("Softmax", {graph_.apply("Where", {mask, logits, never})});
    graph_.output("policy",
                  graph_.apply("Mul", {probabilities, graph_.cast(mask, onnx::Type::kFloat)}),
                  {game_.action_count()});
  }

  // As Encoding::value_of().
  void add_value(const Name& outputs) {
    std::vector<std::int32_t> columns;
    Lookups margins;
    for (int captures = -encoding_.most_captures_to_come();
         captures <= encoding_.most_captures_to_come(); ++captures) {
      columns.push_back(encoding_.value_output(captures));
      margins.add(read_.margin(), [&](int margin) { return margin + 2 * captures; });
    }
    const Name probabilities = graph_.apply(
        "Softmax",
        {graph_.apply("Gather", {outputs, graph_.indices({std::ssize(columns)}, columns)},
                      {{"axis", 1}})});
    const auto expected = [&](const Name& results) {
      return graph_.sum(graph_.apply("Mul", {probabilities, results}), 1);
    };
    const Name final_margins = graph_.cast(look_up(margins), onnx::Type::kFloat);
    graph_.output("value", expected(graph_.apply("Sign", {final_margins})), {});
    graph_.output("margin", expected(final_margins), {});
  }

  const Weights& weights_;
  const Game& game_;
  Encoding encoding_;
  Readings read_;
  int entries_;
  int side_traits_;
  onnx::Graph graph_;
  Name observation_;
};

}  // namespace

std::string onnx_model(const Weights& weights, const Game& game) {
  return NetworkGraph(weights, game).model();
}

}  // namespace boxilies
