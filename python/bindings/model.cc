#include "python/bindings/model.h"

#include "train/custom/array_learner.h"

namespace boxilies::python {
namespace {

void unguarded(const std::function<void()>& call) { call(); }

template <typename Element, typename Stored>
py::array rows_of(const std::vector<Stored>& values, int rows) {
  return array_of<Element>(values, {rows, std::ssize(values) / rows});
}

class FunctionEvaluator final : public ArrayEvaluator {
 public:
  FunctionEvaluator(const Game& game, std::shared_ptr<py::object> function, CallGuard guard)
      : ArrayEvaluator(game), function_(std::move(function)), guard_(std::move(guard)) {}

 private:
  Answers infer(const Observed& positions) override {
    const WithGil gil;
    guard_([&] {
      answer_ = share(call(*function_, rows_of<std::int8_t>(positions.observations, positions.size),
                           rows_of<bool>(positions.masks, positions.size)));
    });
    const py::tuple parts = *answer_;
    const auto floats = [&](int part) {
      const py::array array = parts[part];
      return std::span(static_cast<const float*>(array.data()), array.size());
    };
    return {floats(0), floats(1), floats(2)};
  }

  std::shared_ptr<py::object> function_;
  CallGuard guard_;
  std::shared_ptr<py::object> answer_;
};

EvaluatorFactory guarded_evaluators(const Game& game, const py::object& function,
                                    const CallGuard& guard) {
  return [game, guard, shared = share(function)] {
    return std::make_unique<FunctionEvaluator>(game, shared, guard);
  };
}

class PythonArchitecture final : public CustomArchitecture {
 public:
  // Gives the evaluators of some weights. It is called with the GIL.
  using Runner = std::function<EvaluatorFactory(const Weights&, const Game&)>;

  // The same for the arrays of a file.
  using Adopter = std::function<Arrays(const CustomArchitecture&, const Arrays&)>;

  PythonArchitecture(std::string description, const Arrays& arrays, bool has_margins, Runner runner,
                     Adopter adopter = nullptr)
      : CustomArchitecture(std::move(description), arrays),
        has_margins_(has_margins),
        runner_(std::move(runner)),
        adopter_(std::move(adopter)) {}

  void transfer(const Weights& from, Weights& to) const override {
    const WithGil gil;
    to.arrays = adopter_(custom_architecture_of(from), from.arrays);
  }

  std::string incompatibility(const GameSpec& trained, const GameSpec& game) const override {
    return trained == game ? "" : "the model was made for another";
  }
  EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                              Arithmetic /*arithmetic*/) const override {
    const WithGil gil;
    return runner_(weights, game);
  }
  SearchSettings playing_settings(int simulations) const override {
    SearchSettings settings = CustomArchitecture::playing_settings(simulations);
    // Only the ends of games would have one.
    if (!has_margins_) settings.margin_weight = 0;
    return settings;
  }

 private:
  bool has_margins_;
  Runner runner_;
  Adopter adopter_;
};

class PythonLearner final : public ArrayLearner {
 public:
  PythonLearner(const py::object& trainer, const LearnerState& state, CallGuard guard)
      : ArrayLearner(Game(state.weights.game)),
        trainer_(share(trainer)),
        guard_(std::move(guard)),
        shape_(state.weights.shape),
        steps_(state.steps) {}

  void apply(float learning_rate, const ForEachTask& /*for_each*/) override {
    const WithGil gil;
    rate_ = ask("apply", learning_rate).cast<float>();
    ++steps_;
  }
  float last_rate(float /*scheduled*/) const override { return rate_; }

  LearnerState state() const override {
    const WithGil gil;
    return {{game().spec(), shape_, arrays_of(ask("weights"))},
            arrays_of(ask("optimiser_state")),
            steps_};
  }

 private:
  Losses differentiate(const ArrayBatch& batch, std::uint64_t seed) override {
    const WithGil gil;
    const auto [policy, value, margin_error] =
        ask("differentiate", rows_of<std::int8_t>(batch.observations, batch.size),
            rows_of<bool>(batch.masks, batch.size), rows_of<float>(batch.policies, batch.size),
            array_of<float>(batch.outcomes, {batch.size}),
            array_of<float>(batch.margins, {batch.size}), seed)
            .cast<std::array<double, 3>>();
    return {policy, value, margin_error};
  }

  template <typename... Arguments>
  py::object ask(const char* method, const Arguments&... arguments) const {
    py::object answer;
    guard_([&] { answer = call(trainer_->attr(method), arguments...); });
    return answer;
  }

  std::shared_ptr<py::object> trainer_;
  CallGuard guard_;
  NetworkShape shape_;
  std::int64_t steps_;
  float rate_ = 0;
};

}  // namespace

EvaluatorFactory function_evaluators(const Game& game, const py::object& function) {
  return guarded_evaluators(game, function, unguarded);
}

Weights function_weights(const Game& game, const py::object& function, bool has_margins) {
  return {game.spec(), custom_shape(std::make_shared<PythonArchitecture>(
                           "", Arrays(), has_margins,
                           [made = function_evaluators(game, function)](
                               const Weights&, const Game&) { return made; }))};
}

Weights trainer_weights(const py::object& trainer, const Game& game, const CallGuard& guard) {
  const WithGil gil;
  const auto description =
      call_with(trainer.attr("prepare"), observe(game, std::vector(3, game.start())))
          .cast<std::string>();
  const Arrays arrays = arrays_of(call(trainer.attr("weights")));
  const auto adopter = [shared = share(trainer)](const CustomArchitecture& stored,
                                                 const Arrays& given) {
    return arrays_of(
        call(shared->attr("adopt"), stored.description(), stored.format_version(), dict_of(given)));
  };
  const auto runner = [guard, shared = share(trainer)](const Weights& weights, const Game& played) {
    py::object function;
    guard([&] { function = call(shared->attr("evaluator"), dict_of(weights.arrays)); });
    return guarded_evaluators(played, function, guard);
  };
  // Grades leave the margin out, so that they compare models with and without one alike.
  return {game.spec(),
          custom_shape(
              std::make_shared<PythonArchitecture>(description, arrays, false, runner, adopter)),
          arrays};
}

std::unique_ptr<Learner> trainer_learner(const py::object& trainer, const LearnerState& state,
                                         const LearnerOptions& options, const CallGuard& guard) {
  const WithGil gil;
  guard([&] {
    call(trainer.attr("start"), dict_of(state.weights.arrays), dict_of(state.optimiser),
         options.weight_decay);
  });
  return std::make_unique<PythonLearner>(trainer, state, guard);
}

}  // namespace boxilies::python
