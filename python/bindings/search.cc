#include <fmt/format.h>

#include <algorithm>

#include "agents/network/architecture.h"
#include "agents/network/prediction.h"
#include "agents/search/search_batch.h"
#include "env/system/memory.h"
#include "python/bindings/model.h"
#include "train/config/config_file.h"
#include "train/self_play/self_play.h"

namespace boxilies::python {
namespace {

std::unique_ptr<Evaluator> evaluator_of(const py::object& source, const Games& games) {
  if (!py::isinstance<Weights>(source)) return function_evaluators(games, source)();
  const auto& weights = source.cast<const Weights&>();
  if (!games.is_one() && !plays_any_game(weights.shape.architecture)) {
    throw InputError(weights.shape.architecture +
                     " plays only one game, and this is a set of games");
  }
  return evaluators_of(weights, games.home())();
}

// For a row of floats over the actions, a mask and an observation each.
void check_room_for(double rows, const Frame& frame) {
  check_room(6 * rows * frame.action_count(), fmt::format("about {:.0f} positions", rows));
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
  Judgements(const Frame& frame, std::size_t size)
      : actions_(frame.action_count()),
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

py::tuple predict_positions(const py::object& source, const GamesArgument& given,
                            const std::vector<Position>& positions) {
  const Games games = games_of(given);
  const std::vector<Line> lines = unfinished_lines(games, positions);
  check_room_for(2.0 * static_cast<double>(lines.size()), games.frame());
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, games);
  const auto predictions = without_gil([&] { return predict(*evaluator, lines); });
  Judgements result(games.frame(), lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Game& game = *lines[i].game;
    const std::span policy = result.policy(i);
    for (const Move move : legal_moves(game, lines[i].state)) {
      policy[games.frame().action_of(game, move)] = predictions[i].policy[game.action_of(move)];
    }
    result.set_value(i, predictions[i].value);
  }
  return result.arrays();
}

py::tuple search_positions(const py::object& source, const GamesArgument& given,
                           const std::vector<Position>& positions, const std::string& json,
                           bool explores, int leaves, std::uint64_t seed) {
  const Games games = games_of(given);
  const Frame& frame = games.frame();
  const std::vector<Line> lines = unfinished_lines(games, positions);
  check_room_for((1.0 + leaves) * static_cast<double>(lines.size()), frame);
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, games);
  SearchSettings settings = settings_of(json, explores).search;
  settings.leaves = leaves;
  SearchBatch batch(games.home(), settings);
  const std::span<Search> searches = without_gil([&] {
    return batch.run(lines, derived_seeds(seed, lines.size()), *evaluator, check_interrupt);
  });

  Judgements result(frame, lines.size());
  const py::array actions = zeros(py::int_(lines.size()), "int32");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Game& game = *lines[i].game;
    const Choice choice = searches[i].choice();
    span_of<std::int32_t>(actions)[i] = frame.action_of(game, choice.move);
    result.set_value(i, choice.value.value_or(Value()));
    const std::span policy = result.policy(i);
    const std::span<const Placement> moves = searches[i].root().moves.moves();
    for (auto move = moves.begin(); const float probability : searches[i].policy()) {
      policy[frame.action_of(game, move++->move)] = probability;
    }
  }
  return py::make_tuple(actions, result.arrays());
}

py::tuple play_games(const py::object& source, const GamesArgument& given, const std::string& json,
                     int games, int batch_size, std::uint64_t seed) {
  const Games set = games_of(given);
  const Frame& frame = set.frame();
  check_room_for(2.0 * games * set.usual_length(), frame);
  const std::unique_ptr<Evaluator> evaluator = evaluator_of(source, set);
  SelfPlay self_play(set, settings_of(json, true));
  const Samples samples = without_gil([&] {
    return self_play.play({seed, 0, games}, *evaluator, check_interrupt, batch_size).samples;
  });

  return batch_and_states(set, samples.size(), [&](int index) { return samples[index]; });
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("predict", predict_positions);
  module.def("search", search_positions);
  module.def("self_play", play_games);
}

}  // namespace boxilies::python
