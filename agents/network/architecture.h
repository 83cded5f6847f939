#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agents/evaluator.h"
#include "agents/ops/row_ops.h"
#include "agents/search/settings.h"
#include "env/game/game.h"

namespace boxilies {

inline constexpr int kMaxLayers = 16;
// The kernels gain nothing from more, which only crowd a core's cache.
inline constexpr int kGamesPerBatch = 32;

// Every architecture, by the name of its folders and its namespace. A bot file that names none
// means the first.
#define BOXILIES_ARCHITECTURES(X) X(mlp) X(conv)
const Words& architecture_names();

struct NetworkShape {
  int width = 128;
  int layers = 2;
  std::string architecture = architecture_names().front();
  // Whether a network for one game shares its weights among the symmetries of the board.
  bool symmetric = false;

  bool operator==(const NetworkShape&) const = default;
};

// What files have in place of an architecture and a shape for a user's own model, which has
// neither.
inline constexpr const char* kModelArchitecture = "custom";
inline NetworkShape model_shape() { return {1, 0, kModelArchitecture}; }

// What a file tells of such a model: enough to know it again, but not to run it.
struct ModelDesign {
  std::string description;  // The same for models of one design.
  int format_version = 2;   // In version 1 all its tensors were float32.
  std::string games;        // As JSON, if it was made for a set.

  bool operator==(const ModelDesign&) const = default;
};

// Row-major.
struct Array {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
  // In their place for a user's model, whose tensors only its own code reads. The type is named as
  // in safetensors.
  std::string type;
  std::string bytes;

  bool is_raw() const { return !type.empty(); }

  bool operator==(const Array&) const = default;
};

using Arrays = std::map<std::string, Array>;

// A network. Only its Architecture, or the model's own code, knows what the arrays mean.
struct Weights {
  GameSpec game;
  NetworkShape shape;
  Arrays arrays;
  std::optional<ModelDesign> model;

  bool operator==(const Weights&) const = default;
};

struct ArraySpec {
  std::vector<std::int64_t> shape;
  float initial_bound = 0;    // An untrained value is uniform between minus this and this.
  bool is_embedding = false;  // A position uses few of its rows.

  std::int64_t size() const;
  bool operator==(const ArraySpec&) const = default;
};

using Layout = std::map<std::string, ArraySpec>;

enum class Arithmetic : std::uint8_t {
  kFloat,       // As bots play. In WebAssembly it may be in 16-bit integers, and off by 1e-3.
  kPlainFloat,  // The same without vector instructions.
  kFastest,     // For self-play. It may be quantised, and off by about a hundredth.
};

// One kind of network: its features, its arrays and its forward pass. Who runs it in training is a
// Backend's matter.
class Architecture {
 public:
  virtual ~Architecture() = default;

  // Whether one network plays all games, also mixed in a batch.
  virtual bool plays_any_game() const { return false; }
  virtual Layout layout(const Game& game, const NetworkShape& shape) const = 0;
  // The numbers that a learner keeps for each sample of a batch.
  virtual int activations(const Game& game, const NetworkShape& shape) const = 0;
  // Why a network made for `trained` can't play `game`; empty if it can.
  virtual std::string incompatibility(const GameSpec& trained, const GameSpec& game) const = 0;
  // On the CPU, without LibTorch. A position's result never depends on the rest of its batch.
  virtual EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                                      Arithmetic arithmetic) const = 0;
  // Positions with one key get the same value from the network.
  virtual std::uint64_t cache_key(const Game& game, const State& state) const = 0;
  // Gives `to`, of the same shape, all of `from` that means the same in its game.
  virtual void transfer(const Weights& from, Weights& to) const = 0;
  // How its bots search when they play to win.
  virtual SearchSettings playing_settings(int simulations) const {
    return boxilies::playing_settings(simulations);
  }
  // What is strongest against a clock, where moves needn't repeat.
  virtual Arithmetic timed_arithmetic() const { return Arithmetic::kFloat; }
};

// Null if there is none of this name.
const Architecture* find_architecture(const std::string& name);
bool plays_any_game(const std::string& architecture);
Layout layout_of(const Weights& weights);

// An untrained network.
Weights initial_weights(const Game& game, const NetworkShape& shape, std::uint64_t seed);
bool is_finite(const Arrays& arrays);
bool can_play(const Weights& weights, const Game& game);

// The rest throw InputError, which names the cause.

const Architecture& architecture_of(const NetworkShape& shape);
const ModelDesign& design_of(const Weights& weights);
// That the arrays are those of the layout, and all their values finite.
void check_weights(const Weights& weights);
void check_can_play(const Weights& weights, const Game& game);
EvaluatorFactory evaluators_of(const Weights& weights, const Game& game,
                               Arithmetic arithmetic = Arithmetic::kFloat);
// The fastest evaluators, each of which remembers its values by Architecture::cache_key().
EvaluatorFactory cached_evaluators(const Weights& weights, const Game& game);
void transfer_weights(const Weights& from, Weights& to);

}  // namespace boxilies
