#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "agents/network/architecture.h"
#include "env/game/sets/games.h"

namespace boxilies {

// A network for one game or a frame, as operations on a batch of observations. The ONNX export and
// the PyTorch module are both made from it. Beside ONNX's Add, Sub, Mul, Div, Min, Max, MatMul,
// Relu, Sign, Exp, Sigmoid and Softmax there are:
//
//   Sums(observation, entries, columns, weights)
//                                     sizes[0] columns of whole numbers, each a weighted sum
//   Gather(table, indices)            table[indices]
//   Columns(x, table)                 x[:, table]
//   Terms(x, indices)                 x[row, indices[row]]; an index past the end gives 0
//   EmbeddingBag(array, indices)      the sum of the rows that the last axis names; likewise
//   Linear(name, x)                   x @ name.weight + name.bias
//   Count(indices)                    how often the last axis holds each number below sizes[0]
//   Reshape(x), Constant(table)       to [batch, sizes...]; as floats of the shape `sizes`
//   Sum(x), Largest(x)                over axis sizes[0]
//   Slice(x), Concat(x, y)            sizes[0] up to sizes[1] of the last axis; along that axis
//   Float(x), Whole(x)                from whole numbers, and back
struct Graph {
  using Name = std::string;  // Of a node's output, a table, or an array or a layer of the weights.
  using Table = std::vector<std::int32_t>;
  struct Node {
    std::string operation;
    std::vector<Name> inputs;
    std::vector<std::int64_t> sizes;
    Name output;
  };

  Name apply(std::string operation, std::vector<Name> inputs, std::vector<std::int64_t> sizes = {});
  Name table(Table values);

  std::vector<Node> nodes;
  std::map<Name, Table> tables;
  Name logits;  // By action. Those of illegal actions mean nothing.
  Name value;
  Name margin;
};

// It computes what the evaluators do. The network must be able to play the game, and for a set any
// game.
Graph graph_of(const Weights& weights, const Games& games);

// A whole number that is a weighted sum of entries of the observation, plus a constant.
struct LinearForm {
  std::map<int, int> weights;  // By entry.
  int least = 0;
  int most = 0;
  int constant = 0;
};

// A list of numbers that a graph finds from the observation: each is a linear form, looked up in a
// table. The tables are filled by calling C++, so the graph can't disagree with it.
class Lookups {
 public:
  void add(const LinearForm& form, const std::function<int(int)>& function);
  void add_constant(int value);
  int size() const { return static_cast<int>(columns_.size()); }
  // [batch, lookups]
  Graph::Name emit(Graph& graph) const;

 private:
  // Equal sums and equal tables are stored once.
  std::map<std::map<int, int>, int> column_of_;
  std::map<Graph::Table, int> start_of_;
  Graph::Table tables_;
  Graph::Table columns_;
  Graph::Table offsets_;
};

}  // namespace boxilies
