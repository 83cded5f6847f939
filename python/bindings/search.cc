#include <algorithm>
#include <numeric>

#include "agents/network/architecture.h"
#include "agents/network/prediction.h"
#include "agents/search/search_batch.h"
#include "python/bindings/model.h"
#include "train/config/config_file.h"
#include "train/self_play/self_play.h"

namespace boxilies::python {
namespace {

std::unique_ptr<Evaluator> evaluator_of(const py::object& source, const Game& game) {
  if (!py::isinstance<Weights>(source)) return function_evaluators(game, source)();
  return evaluators_of(source.cast<const Weights&>(), game)();
}

// Settings have the names, the limits and the defaults that they have in a training config.
SelfPlaySettings settings_of(const std::string& json, bool explores) {
  return read_self_play_settings(parse_document(json, "the settings"), explores);
}

py::array zeros(const py::object& shape, const char* type) {
  return call(py::module_::import("numpy").attr("zeros"), shape, type);
}

// A row over the actions, a value and a margin for each position.
class Judgements {
 public:
  Judgements(const Game& game, std::size_t size)
      : actions_(game.action_count()),
        policy_(zeros(py::make_tuple(size, actions_), "float32")),
        values_(zeros(py::int_(size), "float32")),
        margins_(zeros(py::int_(size), "float32")) {}

  std::span<float> policy(std::size_t row) {
    return span_of<float>(policy_).subspan(row * actions_, actions_);
  }
  void set_value(std::size_t row, Value value) {
    span_of<float>(values_)[row] = value.outcome;
    span_of<float>(margins_)[row] = value.margin;
  }
  py::tuple arrays() const { return py::make_tuple(policy_, values_, margins_); }

 private:
  std::size_t actions_;
  py::array policy_;
  py::array values_;
  py::array margins_;
};

py::tuple predict_positions(const py::object& source, const Game& game,
                            const std::vector<Position>& positions) {
  const std::vector<State> states = states_of(unfinished_lines(game, positions));
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, game);
  const auto predictions = without_gil([&] { return predict(game, *evaluator, states); });
  Judgements result(game, states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    std::ranges::copy(predictions[i].policy, result.policy(i).begin());
    result.set_value(i, predictions[i].value);
  }
  return result.arrays();
}

py::tuple search_positions(const py::object& source, const Game& game,
                           const std::vector<Position>& positions, const std::string& json,
                           bool explores, int leaves, std::uint64_t seed) {
  const std::vector<State> states = states_of(unfinished_lines(game, positions));
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, game);
  SearchSettings settings = settings_of(json, explores).search;
  settings.leaves = leaves;
  SearchBatch batch(game, settings);
  const std::span<Search> searches = without_gil([&] {
    return batch.run(states, derived_seeds(seed, states.size()), *evaluator, check_interrupt);
  });

  Judgements result(game, states.size());
  const py::array actions = zeros(py::int_(states.size()), "int32");
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Choice choice = searches[i].choice();
    span_of<std::int32_t>(actions)[i] = game.action_of(choice.move);
    result.set_value(i, choice.value.value_or(Value()));
    const std::span policy = result.policy(i);
    const std::span<const Placement> moves = searches[i].root().moves.moves();
    for (auto move = moves.begin(); const float probability : searches[i].policy()) {
      policy[game.action_of(move++->move)] = probability;
    }
  }
  return py::make_tuple(actions, result.arrays());
}

py::tuple play_games(const py::object& source, const Game& game, const std::string& json, int games,
                     int batch_size, std::uint64_t seed) {
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, game);
  SelfPlay self_play(game, settings_of(json, true));
  const Samples samples = without_gil([&] {
    return self_play.play({seed, 0, games}, *evaluator, check_interrupt, batch_size).samples;
  });

  Judgements result(game, samples.size());
  std::vector<State> states;
  for (int i = 0; i < samples.size(); ++i) {
    const Sample sample = samples[i];
    states.push_back(sample.state);
    result.set_value(i, Value::exact(sample.final_margin));
    const std::span policy = result.policy(i);
    const float total = std::accumulate(sample.weights.begin(), sample.weights.end(), 0.0F);
    for (std::size_t k = 0; k < sample.actions.size(); ++k) {
      policy[sample.actions[k]] = static_cast<float>(sample.weights[k]) / total;
    }
  }
  return py::make_tuple(observe(game, states), result.arrays());
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("predict", predict_positions);
  module.def("search", search_positions);
  module.def("self_play", play_games);
}

}  // namespace boxilies::python
