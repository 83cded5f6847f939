#include <algorithm>
#include <bit>

#include "env/io/game_file.h"
#include "env/io/games_file.h"
#include "env/io/protobuf.h"
#include "env/system/seal.h"
#include "env/vector/observation.h"
#include "export/export.h"
#include "export/onnx/graph.h"

namespace boxilies {
namespace {

// The field numbers are those of onnx.proto.
using protobuf::bytes;
using protobuf::integer;
using Name = Graph::Name;
using Shape = std::vector<std::int64_t>;
using Attributes = std::map<std::string, std::int64_t>;

enum Type : std::uint8_t { kFloat = 1, kInt8 = 3, kInt32 = 6, kInt64 = 7, kBool = 9 };

// Old enough for every runtime in use, also those for browsers.
constexpr int kIrVersion = 8;
constexpr int kOpset = 17;

static_assert(std::endian::native == std::endian::little, "tensors are written as they lie");

class OnnxWriter {
 public:
  OnnxWriter(const Weights& weights, const Game& game)
      : arrays_(weights.arrays),
        graph_(graph_of(weights, game)),
        entries_(ObservationLayout(game).size),
        actions_(game.action_count()) {}

  std::string fields(bool float_inputs) && {
    fields_ += bytes(11, value_info("observation", float_inputs ? kFloat : kInt8, {entries_})) +
               bytes(11, value_info("action_mask", float_inputs ? kFloat : kBool, {actions_}));
    names_["observation"] = apply("Cast", {"observation"}, {{"to", kInt32}});
    const Name mask =
        float_inputs ? apply("Cast", {"action_mask"}, {{"to", kBool}}) : "action_mask";
    for (const Graph::Node& node : graph_.nodes) names_[node.output] = lower(node);
    // Finite even in 16 bits, and then masked again, so that a finished game gets zeros and no NaN.
    const Name never = constant<float>(kFloat, {}, {-3e4F});
    const Name policy = apply("Softmax", {apply("Where", {mask, names_.at(graph_.logits), never})});
    output("policy", apply("Mul", {policy, apply("Cast", {mask}, {{"to", kFloat}})}), {actions_});
    output("value", names_.at(graph_.value), {});
    output("margin", names_.at(graph_.margin), {});
    return std::move(fields_);
  }

 private:
  // The node in ONNX's operations.
  Name lower(const Graph::Node& node) {
    const auto& [operation, inputs, sizes, unused] = node;
    const auto in = [&](int index) { return tensor(inputs[index]); };
    if (operation == "Sums") return sums(node);
    if (operation == "Columns") return apply("Gather", {in(0), in(1)}, {{"axis", 1}});
    if (operation == "Terms") {
      return apply("GatherElements", {apply("Pad", {in(0), list({0, 0, 0, 1})}), in(1)},
                   {{"axis", 1}});
    }
    if (operation == "EmbeddingBag") {
      Array rows = arrays_.at(inputs[0]);
      rows.values.resize(++rows.shape[0] * rows.shape[1]);
      return sum(apply("Gather", {constant(kFloat, rows.shape, rows.values), in(1)}), -2);
    }
    if (operation == "Linear") {
      return apply("Add", {apply("MatMul", {in(1), tensor(inputs[0] + ".weight")}),
                           tensor(inputs[0] + ".bias")});
    }
    if (operation == "Count") {
      std::vector<float> identity(sizes[0] * sizes[0]);
      for (int i = 0; i < sizes[0]; ++i) identity[i * sizes[0] + i] = 1;
      return sum(apply("Gather", {constant(kFloat, {sizes[0], sizes[0]}, identity), in(0)}), -2);
    }
    if (operation == "Reshape") {
      Shape shape = sizes;
      shape.insert(shape.begin(), 0);  // 0 keeps the batch as it is.
      return apply("Reshape", {in(0), list(shape)});
    }
    if (operation == "Constant") {
      const Graph::Table& values = graph_.tables.at(inputs[0]);
      return constant(kFloat, sizes, std::vector<float>(values.begin(), values.end()));
    }
    if (operation == "Sum") return sum(in(0), static_cast<int>(sizes[0]));
    if (operation == "Largest") {
      return apply("ReduceMax", {in(0)}, {{"axes", sizes[0]}, {"keepdims", 0}});
    }
    if (operation == "Slice") {
      return apply("Slice", {in(0), list({sizes[0]}), list({sizes[1]}), list({-1})});
    }
    if (operation == "Concat") return apply("Concat", {in(0), in(1)}, {{"axis", -1}});
    if (operation == "Whole") return apply("Cast", {in(0)}, {{"to", kInt32}});
    if (operation == "Float") return apply("Cast", {in(0)}, {{"to", kFloat}});
    return apply(operation, inputs.size() == 1 ? std::vector{in(0)} : std::vector{in(0), in(1)});
  }

  // In whole numbers, since a product in TF32 or 16 bits would round them.
  Name sums(const Graph::Node& node) {
    const auto table = [&](int index) -> const auto& {
      return graph_.tables.at(node.inputs[index + 1]);
    };
    std::vector<std::int64_t> terms(node.sizes[0]);
    for (const std::int32_t column : table(1)) ++terms[column];
    const Shape shape = {node.sizes[0], std::max<std::int64_t>(1, std::ranges::max(terms))};
    Graph::Table entries(shape[0] * shape[1]);
    Graph::Table weights(entries.size());
    for (std::size_t i = 0; i < table(0).size(); ++i) {
      const std::int64_t place = table(1)[i] * shape[1] + --terms[table(1)[i]];
      entries[place] = table(0)[i];
      weights[place] = table(2)[i];
    }
    const Name picked =
        apply("Gather", {names_["observation"], constant(kInt32, shape, entries)}, {{"axis", 1}});
    return sum(apply("Mul", {picked, constant(kInt32, shape, weights)}), 2);
  }

  // A table or an array is written when it is first used.
  Name tensor(const Name& name) {
    if (names_.contains(name)) return names_[name];
    if (const auto table = graph_.tables.find(name); table != graph_.tables.end()) {
      return names_[name] = constant(kInt32, {std::ssize(table->second)}, table->second);
    }
    return names_[name] = constant(kFloat, arrays_.at(name).shape, arrays_.at(name).values);
  }

  template <typename Number>
  Name constant(Type type, const Shape& shape, const std::vector<Number>& values) {
    Name name = "constant_" + std::to_string(tensors_++);
    std::string proto;
    for (const std::int64_t extent : shape) proto += integer(1, extent);
    proto +=
        integer(2, type) + bytes(8, name) +
        bytes(9, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)});
    fields_ += bytes(5, proto);
    return name;
  }

  Name list(const Shape& values) { return constant(kInt64, {std::ssize(values)}, values); }
  Name sum(const Name& x, int axis) {
    return apply("ReduceSum", {x, list({axis})}, {{"keepdims", 0}});
  }

  Name apply(const std::string& operation, const std::vector<Name>& inputs,
             const Attributes& attributes = {}, Name name = "") {
    if (name.empty()) name = operation + "_" + std::to_string(tensors_++);
    std::string proto;
    for (const Name& input : inputs) proto += bytes(1, input);
    proto += bytes(2, name) + bytes(4, operation);
    for (const auto& [key, value] : attributes) {
      // Of the attributes that are used here, only `axes` is a list.
      proto += bytes(5, bytes(1, key) + (key == "axes" ? integer(8, value) + integer(20, 7)
                                                       : integer(3, value) + integer(20, 2)));
    }
    fields_ += bytes(1, proto);
    return name;
  }

  void output(const Name& name, const Name& source, const Shape& shape) {
    apply("Identity", {source}, {}, name);
    fields_ += bytes(12, value_info(name, kFloat, shape));
  }

  // The shape is that of one row of the batch.
  static std::string value_info(const Name& name, Type type, const Shape& shape) {
    std::string dimensions = bytes(1, bytes(2, "batch"));
    for (const std::int64_t extent : shape) dimensions += bytes(1, integer(1, extent));
    return bytes(1, name) + bytes(2, bytes(1, integer(1, type) + bytes(2, dimensions)));
  }

  const Arrays& arrays_;
  Graph graph_;
  std::int64_t entries_;
  std::int64_t actions_;
  std::map<Name, Name> names_;  // In the model, by those in the graph.
  std::string fields_;
  int tensors_ = 0;
};

}  // namespace

// A message's fields may come in any order.
std::string labelled_onnx(const std::string& model, const Games& games) {
  const auto metadata = [](std::string_view key, std::string_view value) {
    return bytes(14, bytes(1, key) + bytes(2, value));
  };
  return bytes(6, kBlankSeal) + model + metadata("format_version", "1") +
         metadata("game",
                  games.is_one() ? game_to_json(games.home().spec()) : games_to_json(games));
}

std::string onnx_model(const Weights& weights, const Game& game, bool float_inputs) {
  return labelled_onnx(
      integer(1, kIrVersion) + bytes(2, "boxilies") + bytes(3, BOXILIES_VERSION) +
          bytes(7, bytes(2, "boxilies") + OnnxWriter(weights, game).fields(float_inputs)) +
          bytes(8, bytes(1, "") + integer(2, kOpset)),
      game);
}

}  // namespace boxilies
