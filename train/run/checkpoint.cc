#include "train/run/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <deque>

#include "agents/io/bot_file.h"
#include "agents/network/architecture.h"
#include "agents/network/prediction.h"
#include "env/io/text.h"
#include "train/config/config_file.h"
#include "train/config/player_names.h"

namespace boxilies {
namespace {

std::string training_name(std::string_view name) {
  return std::string(kTrainingPrefix).append(name);
}

// For what the first release didn't keep.
std::optional<double> optional_number(const TensorFile& file, std::string_view name) {
  const auto found = file.metadata.find(training_name(name));
  if (found == file.metadata.end()) return std::nullopt;
  const std::optional<double> number = parse_number(found->second);
  if (!number || *number < 0) throw InputError(in_quotes(found->first) + " is not a sound number");
  return number;
}

// Calls visit(name, number) for each count that a checkpoint keeps.
template <typename State, typename Visit>
void for_each_count(State& state, const Visit& visit) {
  visit(training_name("games"), state.totals.games);
  visit(training_name("positions"), state.totals.positions);
  visit(training_name("simulations"), state.totals.simulations);
  visit(training_name("samples_due"), state.totals.samples_due);
  visit(training_name("steps"), state.learner.steps);
}

}  // namespace

bool RunState::is_milestone() const {
  const auto reached = [&](std::int64_t iterations) {
    return iterations * config.checkpoints / config.iterations;
  };
  return totals.iterations > 0 && reached(totals.iterations) > reached(totals.iterations - 1);
}

bool has_blown_up(const RunState& state, const Backend& backend) {
  const auto network = backend.evaluators(backend.adopt(state.learner.weights, state.config.games),
                                          state.config.games)();
  const int samples = std::min(state.replay.size(), 200);
  double excess = 0;  // Of the cross-entropy over that of an even policy, in nats.
  Random random;
  for (int drawn = 0; drawn < samples; ++drawn) {
    const Sample sample = state.replay[state.replay.draw(random)];
    const auto best = std::ranges::max_element(sample.weights) - sample.weights.begin();
    const Game& game = *sample.game;
    const float prior = predict(game, *network, {&sample.state, 1})[0].policy[sample.actions[best]];
    excess -= std::log(prior * static_cast<float>(legal_moves(game, sample.state).size()));
  }
  return !(excess <= samples);
}

std::string checkpoint_bytes(const RunState& state) {
  TensorFile file = to_tensor_file(state.learner.weights);
  file.metadata["format_version"] = std::to_string(kRunFormatVersion);
  file.metadata[training_name("config")] = config_to_yaml(state.config);
  file.metadata[training_name("iterations")] = std::to_string(state.totals.iterations);
  file.metadata[training_name("milliseconds")] =
      std::to_string(std::llround(state.totals.seconds * 1e3));
  file.metadata[training_name("cpu_seconds")] = fmt::format("{}", state.totals.cpu_seconds);
  file.metadata[training_name("grading_effort")] = fmt::format("{}", state.grading_effort);
  file.metadata[training_name("milestone")] = state.is_milestone() ? "1" : "0";
  for_each_count(state, [&](const std::string& name, std::int64_t number) {
    file.metadata[name] = std::to_string(number);
  });
  for (const auto& [name, array] : state.learner.optimiser) {
    add_array(file, training_name("optimiser/") + name, array);
  }
  if (state.changed_opponents) {
    file.metadata[training_name("opponents")] = setting_text(state.changed_opponents->names);
    file.metadata[training_name("opponent_share")] =
        fmt::format("{}", state.changed_opponents->share);
  }
  std::deque<std::string> bots;
  for (const auto& [name, bot] : state.guest_bots) {
    const std::string& bytes = bots.emplace_back(serialize(to_tensor_file(bot)));
    file.tensors[training_name("bots/") + name] = {"U8", {std::ssize(bytes)}, bytes};
  }
  state.replay.add_to(file, training_name("replay/"));
  return serialize(file);
}

bool is_whole_checkpoint(const TensorFile& file) {
  return file.metadata.contains(training_name("config"));
}

const std::string& config_text_of(const TensorFile& file) {
  return file.text(training_name("config"));
}

bool is_milestone(const TensorFile& file) {
  return file.whole_number(training_name("milestone"), 0, 1) == 1;
}

RunState read_checkpoint(const TensorFile& file) {
  constexpr std::int64_t kLargestCount = std::int64_t{1} << 60;
  const Node config = parse_document(config_text_of(file), "its config");
  // A game that is only named would be looked for on this disk.
  if (!spells_out_its_games(config) || !is_run_config(config)) {
    throw InputError("its config does not spell out the game");
  }
  RunState state{.config = read_config({&config, 1}), .learner = {read_weights(file)}};
  if (state.config.games.home().spec() != state.learner.weights.game ||
      state.config.network != state.learner.weights.shape) {
    throw InputError("its config is for another network than the one it holds");
  }
  state.totals.iterations =
      static_cast<int>(file.whole_number(training_name("iterations"), 0, INT_MAX));
  state.totals.seconds =
      static_cast<double>(file.whole_number(training_name("milliseconds"), 0, kLargestCount)) / 1e3;
  for_each_count(state, [&](const std::string& name, std::int64_t& number) {
    number = file.whole_number(name, 0, kLargestCount);
  });
  state.totals.cpu_seconds = optional_number(file, "cpu_seconds").value_or(0);
  state.grading_effort =
      optional_number(file, "grading_effort").value_or(monitor_effort(state.config));
  if (const std::optional<double> share = optional_number(file, "opponent_share")) {
    state.changed_opponents = {.share = static_cast<float>(std::min(*share, 1.0))};
    read_setting(parse_document(file.text(training_name("opponents")), "its opponents"),
                 state.changed_opponents->names, PlayerNames());
  }
  const std::string bots = training_name("bots/");
  const std::string optimiser = training_name("optimiser/");
  for (const auto& [name, tensor] : file.tensors) {
    if (name.starts_with(bots)) {
      state.guest_bots[name.substr(bots.size())] = read_weights(parse_tensor_file(tensor.bytes));
    }
    if (!name.starts_with(optimiser)) continue;
    state.learner.optimiser[name.substr(optimiser.size())] =
        read_array(file, name, state.learner.weights);
  }
  state.replay = Replay::read(file, training_name("replay/"), state.config.games);
  return state;
}

}  // namespace boxilies
