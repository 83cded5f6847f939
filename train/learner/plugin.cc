// What train/learner.h promises, on this side of the plug-in's border.
#include <array>

#include "train/learner/model.h"
#include "train/learner/torch_learner.h"

namespace boxilies {

#define BOXILIES_DECLARE(name)                                                             \
  namespace name {                                                                         \
  std::unique_ptr<Model> model(const Game& game, NetworkShape shape, at::ScalarType type); \
  }
BOXILIES_ARCHITECTURES(BOXILIES_DECLARE)
#undef BOXILIES_DECLARE

std::unique_ptr<Model> make_model(const Game& game, NetworkShape shape, at::ScalarType type) {
#define BOXILIES_MODEL(name) name::model,
  return std::array{BOXILIES_ARCHITECTURES(BOXILIES_MODEL)}[shape.architecture](game, shape, type);
}

namespace {

class TorchEvaluator final : public Evaluator {
 public:
  TorchEvaluator(const Weights& weights, Game game, Device device)
      : game_(std::move(game)),
        model_(make_model(Game(weights.game), weights.shape, at::kFloat)),
        parameters_(to_tensors(weights.arrays, torch_device(device))) {}

  void evaluate(std::span<Query> batch) override {
    const OnOneThread settings;
    if (!batch.empty()) model_->evaluate(parameters_, game_, batch);
  }

 private:
  Game game_;
  std::unique_ptr<Model> model_;
  Tensors parameters_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] const LearnerPlugin boxilies_learner_plugin = {
    new_torch_learner,
    [](const Weights& weights, const Game& game, Device device) -> std::unique_ptr<Evaluator> {
      check_can_play(weights, game);
      return std::make_unique<TorchEvaluator>(weights, game, device);
    },
    [](Device device) { torch_device(device); }};

}  // namespace boxilies
