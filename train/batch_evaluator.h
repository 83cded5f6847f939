#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "agents/evaluator.h"
#include "train/for_each_task.h"

namespace boxilies {

// Unlike position_key(), it tells apart all states that differ, in covered sides and slots too.
inline std::uint64_t exact_key(const Game& game, const State& state) {
  const std::string_view bytes(reinterpret_cast<const char*>(&state), game.state_bytes());
  return game.key() + std::hash<std::string_view>()(bytes);
}

// For a network whose every call is dear, as on a GPU. It evaluates one batch of many parts, which
// threads encode and decode at once. The steps go in the order that they have here.
class BatchEvaluator : public Evaluator {
 public:
  virtual void set_parts(int parts) = 0;
  // Each part is encoded for each batch, even if it is empty.
  virtual void encode(int part, std::span<const Query> queries) = 0;
  // Joins the parts into one buffer.
  virtual void pack(const ForEachTask& for_each) = 0;
  // Only this one talks to the device, and waits for it.
  virtual void run() = 0;
  // It may overlap with the next encode() of another part.
  virtual void decode(int part, std::span<Query> queries) = 0;

  // For a ValueCache. The query names its game.
  virtual std::uint64_t cache_key(const Query& query) const = 0;

  void evaluate(std::span<Query> batch) final {
    if (batch.empty()) return;
    set_parts(1);
    encode(0, batch);
    pack(on_this_thread);
    run();
    decode(0, batch);
  }
};

}  // namespace boxilies
