#include "python/bindings/model.h"

#include "agents/io/names.h"
#include "agents/players/any_game.h"
#include "train/custom/array_evaluator.h"
#include "train/custom/array_learner.h"

namespace boxilies::python {
namespace {

template <typename Element, typename Stored>
py::array rows_of(const std::vector<Stored>& values, int rows) {
  return array_of<Element>(values, {rows, std::ssize(values) / rows});
}

class FunctionEvaluator final : public ArrayEvaluator {
 public:
  FunctionEvaluator(const Games& games, std::shared_ptr<py::object> function, CallGuard guard)
      : ArrayEvaluator(games), function_(std::move(function)), guard_(std::move(guard)) {}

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

EvaluatorFactory guarded_evaluators(const Games& games, const py::object& function,
                                    const CallGuard& guard) {
  return [games, guard, shared = share(function)] {
    return std::make_unique<FunctionEvaluator>(games, shared, guard);
  };
}

using Terms = std::map<std::string, double>;

class PythonLearner final : public ArrayLearner {
 public:
  PythonLearner(const py::object& trainer, const LearnerState& state, const Games& games,
                bool has_loss, CallGuard guard)
      : ArrayLearner(games, has_loss),
        trainer_(share(trainer)),
        guard_(std::move(guard)),
        design_(design_of(state.weights)),
        steps_(state.steps) {}

  void apply(float learning_rate, const ForEachTask& /*for_each*/) override {
    const WithGil gil;
    rate_ = ask("apply", learning_rate).cast<float>();
    ++steps_;
  }
  float last_rate(float /*scheduled*/) const override { return rate_; }

  LearnerState state() const override {
    const WithGil gil;
    return {{games().home().spec(), model_shape(), arrays_of(ask("weights")), design_},
            arrays_of(ask("optimiser_state")),
            steps_};
  }

  LearnerState end_steps(Losses& sum) override {
    const WithGil gil;
    std::array<double, 3> usual{};
    std::tie(usual, terms_) = ask("end_steps").cast<std::pair<std::array<double, 3>, Terms>>();
    sum.add({usual[0], usual[1], usual[2]}, 1);
    return state();
  }
  Terms take_terms() override { return std::exchange(terms_, {}); }

 private:
  Losses differentiate(const ArrayBatch& batch, std::uint64_t seed) override {
    const WithGil gil;
    ask("differentiate", arrays_of(batch, games().frame()), seed);
    return {};
  }

  template <typename... Arguments>
  py::object ask(const char* method, const Arguments&... arguments) const {
    py::object answer;
    guard_([&] { answer = call(trainer_->attr(method), arguments...); });
    return answer;
  }

  std::shared_ptr<py::object> trainer_;
  CallGuard guard_;
  ModelDesign design_;
  std::int64_t steps_;
  float rate_ = 0;
  Terms terms_;
};

class PythonBackend final : public ModelBackend {
 public:
  PythonBackend(const py::object& trainer, const ModelSettings& settings, CallGuard guard)
      : ModelBackend(settings), trainer_(share(trainer)), guard_(std::move(guard)) {}

  void use_threads(int threads) const override {
    const WithGil gil;
    call(trainer_->attr("use_threads"), threads);
  }

  std::string code() const override {
    const WithGil gil;
    return call(trainer_->attr("code")).cast<std::string>();
  }

  EvaluatorFactory evaluators(const Weights& weights, const Games& games) const override {
    const WithGil gil;
    return guarded_evaluators(games, function_of(weights), guard_);
  }

  std::unique_ptr<BatchEvaluator> batch_evaluator(const Weights& weights, const Games& games,
                                                  const Learner* /*newest*/) const override {
    const WithGil gil;
    return std::make_unique<FunctionEvaluator>(games, share(function_of(weights)), guard_);
  }

  std::unique_ptr<Learner> learner(const LearnerState& state,
                                   const LearnerOptions& options) const override {
    const WithGil gil;
    guard_([&] {
      call(trainer_->attr("start"), dict_of(state.weights.arrays), dict_of(state.optimiser),
           options.weight_decay);
    });
    return std::make_unique<PythonLearner>(*trainer_, state, options.games, settings().has_loss,
                                           guard_);
  }

 private:
  py::object function_of(const Weights& weights) const {
    py::object function;
    guard_([&] { function = call(trainer_->attr("evaluator"), dict_of(weights.arrays)); });
    return function;
  }

  Weights own_weights(const Games& games) const override {
    const WithGil gil;
    if (!design_) {
      design_ = {call(trainer_->attr("prepare"), argument_of(games)).cast<std::string>()};
    }
    return {games.home().spec(), model_shape(), arrays_of(call(trainer_->attr("weights"))),
            design_};
  }

  Arrays adopted(const ModelDesign& design, const Arrays& stored) const override {
    const WithGil gil;
    return arrays_of(
        call(trainer_->attr("adopt"), design.description, design.format_version, dict_of(stored)));
  }

  std::shared_ptr<py::object> trainer_;
  CallGuard guard_;
  mutable std::optional<ModelDesign> design_;  // A lazy module has one only after its first call.
};

}  // namespace

EvaluatorFactory function_evaluators(const Games& games, const py::object& function) {
  return guarded_evaluators(games, function, unguarded);
}

PlayerFactory model_player(const py::object& function, bool has_margins, const Games& played,
                           const Games& seen, PlayerOptions options) {
  options.run_threads = run_on_new_threads;
  return bot_player_over(played, function_evaluators(seen, function),
                         model_playing_settings(options.simulations, has_margins), options);
}

BackendMaker model_maker(const py::object& make, const CallGuard& guard) {
  return [guard, shared = share(make)](const Games& games, std::int64_t seed) {
    const WithGil gil;
    return trainer_backend(call(*shared, argument_of(games), seed), guard);
  };
}

std::shared_ptr<Backend> trainer_backend(const py::object& trainer, const CallGuard& guard) {
  ModelSettings settings;
  std::tie(settings.device, settings.has_optimizer, settings.learning_rate, settings.has_loss,
           settings.has_scheduler) =
      call(trainer.attr("settings"))
          .cast<std::tuple<std::string, bool, std::optional<float>, bool, bool>>();
  return std::make_shared<PythonBackend>(trainer, settings, guard);
}

}  // namespace boxilies::python
