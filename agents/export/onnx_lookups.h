#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "agents/export/onnx_graph.h"

namespace boxilies::onnx {

// A whole number that is a weighted sum of entries of the observation, plus a constant.
struct Reading {
  std::map<int, int> weights;  // By entry.
  int least = 0;
  int most = 0;
  int constant = 0;
};

// A list of numbers that a graph finds from the observation: each is a reading, looked up in a
// table. The tables are filled by calling C++, so the graph can't disagree with it.
class Lookups {
 public:
  void add(const Reading& reading, const std::function<int(int)>& function);
  void add_constant(int value);

  // From floats [batch, entries] to int32 [batch, lookups].
  Name emit(Graph& graph, const Name& observation, int entries) const;

 private:
  // Equal sums and equal tables are stored once.
  std::map<std::map<int, int>, int> column_of_;
  std::map<std::vector<std::int32_t>, int> start_of_;
  std::vector<std::int32_t> tables_;
  std::vector<std::int32_t> columns_;
  std::vector<std::int32_t> offsets_;
};

}  // namespace boxilies::onnx
