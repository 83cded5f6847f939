#include "train/run/open_run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "agents/network/architecture.h"
#include "agents/network/bot_file.h"
#include "agents/network/custom.h"
#include "agents/network/prediction.h"
#include "env/base/disk.h"
#include "env/io/presets.h"
#include "train/config/config_file.h"
#include "train/run/memory.h"

namespace boxilies {
namespace {

constexpr const char* kDefaultPreset = "standard";
// These make a run what it is. Any other setting may change on the way.
constexpr std::array<std::string_view, 5> kFixedSettings = {"game", "seed", "architecture", "width",
                                                            "layers"};
// These say how far and where a run goes on, so they may be given for one that has ended too.
constexpr std::array<std::string_view, 4> kPacingSettings = {"iterations", "time_limit", "threads",
                                                             "device"};

Node config_document(const std::string& name) {
  std::error_code unreadable;
  if (std::ranges::count(preset_names(PresetKind::kGame), name) > 0 &&
      std::ranges::count(preset_names(PresetKind::kTraining), name) == 0 &&
      !std::filesystem::is_regular_file(name, unreadable)) {
    throw InputError(fmt::format("'{0}' is a game, not a training config; use --game {0}", name));
  }
  return load_document(PresetKind::kTraining, name);
}

// The request's config and overrides on top of `documents`.
std::vector<Node> with_request(std::vector<Node> documents, const TrainRequest& request) {
  if (request.config || documents.empty()) {
    documents.push_back(config_document(request.config.value_or(kDefaultPreset)));
  }
  documents.insert(documents.end(), request.overrides.begin(), request.overrides.end());
  if (request.model) documents.push_back(single_setting("architecture", kCustomName, "model"));
  return documents;
}

std::optional<NetworkShape> shape_of(const std::optional<Weights>& bot) {
  return bot ? std::optional(bot->shape) : std::nullopt;
}

TrainConfig runnable_config(std::span<const Node> documents, const std::optional<Weights>& initial,
                            const TrainRequest& request) {
  if (request.model && initial) request.model->shape.custom->check_owns(*initial);
  TrainConfig config = read_config(documents, shape_of(initial));
  if (request.model) config.network = request.model->shape;
  try {
    if (config.network.is_custom() && !request.model) {
      throw SettingError(
          "this is for a model that is written in Python, so only boxilies.train(model=...) can "
          "run it",
          {"architecture"});
    }
    check_config(config);
    check_memory(config);
    if (!request.make_learner) check_learner(config.device);
  } catch (const SettingError& error) {
    refuse_at_setting(documents, error);
    throw;
  }
  return config;
}

// So that a model which doesn't fit the game fails before anything is written.
void try_model(const Weights& weights) {
  const Game game(weights.game);
  predict(game, *evaluators_of(weights, game)(), std::vector(3, game.start()));
}

RunState first_state(const TrainConfig& config, const std::optional<Weights>& initial,
                     const TrainRequest& request) {
  Weights weights =
      initial_weights(Game(config.game), config.network, derive_seed(config.seed, kWeightStream));
  if (request.model) weights = {config.game, request.model->shape, request.model->arrays};
  if (initial) transfer_weights(*initial, weights);
  return {.config = config,
          .learner = {std::move(weights)},
          .grading_effort = request.grading_effort.value_or(monitor_effort(config))};
}

std::optional<Weights> initial_bot_of(const TrainRequest& request) {
  return request.init ? std::optional(load_bot(*request.init)) : std::nullopt;
}

OpenRun start_run(const TrainRequest& request, const TrainObserver& observer) {
  const std::optional<Weights> initial = initial_bot_of(request);
  const TrainConfig config = runnable_config(with_request({}, request), initial, request);
  RunState state = first_state(config, initial, request);
  if (request.model) try_model(state.learner.weights);

  const std::filesystem::path name = request.config.value_or(kDefaultPreset);
  auto folder = std::make_unique<RunFolder>(
      request.out ? *request.out : RunFolder::make_new(name.stem().string()));
  folder->check_unused(initial);
  if (initial) save_bot(folder->path() / kInitialBotFileName, *initial);
  folder->write_config(config);
  folder->rewind_to(0, {}, observer.notice);
  return {std::move(folder), std::move(state)};
}

// The settings that the run has. Its config.yaml may have been edited, cut short or deleted, so
// those of the checkpoint lie beneath it.
std::vector<Node> saved_settings(const RunFolder& folder, const std::optional<RunState>& state) {
  std::vector<Node> documents;
  if (state) documents.push_back(parse_document(config_to_yaml(state->config), "its checkpoint"));
  const std::filesystem::path path = folder.path() / kConfigFileName;
  if (state && !std::filesystem::exists(path)) return documents;
  documents.push_back(parse_document(read_file(path, kMaxDocumentBytes), path.string()));
  if (!state && !is_run_config(documents.back())) {
    throw InputError(path.string() +
                     " was not written by a run, so there is none to resume; choose another --out");
  }
  return documents;
}

// Starting again loses no more than using the checkpoint before the first would.
void check_can_start_again(const RunFolder& folder, const CheckpointSeries::Newest& newest) {
  const std::size_t files = folder.checkpoints().iterations().size();
  if (files == 1 && newest.damaged.size() == 1) return;
  if (files == 0 &&
      (folder.has_damaged_checkpoint() || !std::filesystem::exists(folder.path() / kBotFileName))) {
    return;
  }
  std::string message = folder.path().string() + " has no checkpoint to go on from";
  for (const CheckpointSeries::Damaged& damaged : newest.damaged) {
    message += fmt::format("; {} is damaged ({})", damaged.path.string(), damaged.cause);
  }
  throw InputError(message + ". With --init, a new run can start from its bot");
}

CheckpointSeries::Newest checkpoint_to_resume(const RunFolder& folder, std::optional<int> from) {
  CheckpointSeries::Newest newest = folder.checkpoints().load_newest(
      [&](const RunState& state) { return !from || state.totals.iterations == from; });
  if (!newest.state && from) {
    throw InputError(fmt::format(
        "--from {}: {} has no sound and whole checkpoint of that iteration; the whole ones are {}",
        *from, folder.path().string(), folder.checkpoints().whole_iterations()));
  }
  if (!newest.state) check_can_start_again(folder, newest);
  return newest;
}

// A file that says what it should is left alone. One with somebody's own words is kept aside.
void renew_config(const RunFolder& folder, const Node& file, const TrainConfig& saved,
                  const TrainConfig& config, const Notice& notice) {
  const std::filesystem::path path = folder.path() / kConfigFileName;
  if (std::filesystem::exists(path)) {
    if (config == saved && is_run_config(file)) return;
    if (!config_to_yaml(saved).starts_with(read_file(path, kMaxDocumentBytes))) {
      folder.copy_aside(kConfigFileName, notice);
    }
  }
  folder.write_config(config);
}

void check_changes(const RunState& state, const TrainConfig& config) {
  if (config.iterations < state.totals.iterations) {
    throw InputError(fmt::format("iterations can't be {}: the run has already done {}",
                                 config.iterations, state.totals.iterations));
  }
  for (const auto& [key, before, after] : changes_between(state.config, config)) {
    if (std::ranges::count(kFixedSettings, key) > 0) {
      throw InputError(fmt::format(
          "{} can't change when a run is resumed (from {} to {}); start a new run for that", key,
          before, after));
    }
    if (config.iterations == state.totals.iterations &&
        std::ranges::count(kPacingSettings, key) == 0) {
      throw InputError(fmt::format(
          "changing {} (from {} to {}) would have no effect, because the run is finished; a "
          "larger --set iterations=N extends it",
          key, before, after));
    }
  }
}

OpenRun resume_run(const TrainRequest& request, const TrainObserver& observer) {
  auto folder = std::make_unique<RunFolder>(*request.out);
  CheckpointSeries::Newest newest = checkpoint_to_resume(*folder, request.from);
  const std::optional<Weights> initial = folder->initial_bot();
  if (request.init && load_bot(*request.init) != initial) {
    throw InputError("--init can't change when a run is resumed; start a new run for that");
  }
  const std::vector<Node> saved = saved_settings(*folder, newest.state);
  const TrainConfig saved_config = read_config(saved, shape_of(initial));
  const std::vector<Node> documents =
      with_request(request.from ? std::vector{saved.front()} : saved, request);
  const TrainConfig config = runnable_config(documents, initial, request);
  RunState state =
      newest.state ? std::move(*newest.state) : first_state(saved_config, initial, request);
  check_changes(state, config);
  if (request.model) {
    config.network.custom->check_owns(state.learner.weights);
    state.learner.weights.shape = config.network;
    try_model(state.learner.weights);
    request.make_learner(state.learner, {});  // It refuses the state of another optimiser.
  }

  renew_config(*folder, saved.back(), saved_config, config, observer.notice);
  for (const auto& [key, before, after] : changes_between(state.config, config)) {
    observer.notice(fmt::format("{} changes from {} to {}", key, before, after));
  }
  state.config = config;
  if (state.is_finished()) {
    observer.notice("this run is finished; a larger --set iterations=N extends it");
  }
  folder->rewind_to(state.totals.iterations, newest.damaged, observer.notice);
  return {std::move(folder), std::move(state)};
}

}  // namespace

TrainConfig config_of_new_run(const TrainRequest& request) {
  return runnable_config(with_request({}, request), initial_bot_of(request), request);
}

OpenRun open_run(const TrainRequest& request, const TrainObserver& observer) {
  if (request.out && request.out->empty()) throw InputError("--out names no folder");
  if (request.from && !request.resume) throw InputError("--from needs --resume");
  if (!request.resume) return start_run(request, observer);
  if (!request.out) throw InputError("--resume needs --out, the folder of the run");
  if (RunFolder::holds_run(*request.out)) return resume_run(request, observer);
  if (!request.config || request.from) {
    const bool has_bot = std::filesystem::exists(*request.out / kBotFileName);
    throw InputError(fmt::format(
        "{} has no {}, so there is no run to resume{}", request.out->string(), kConfigFileName,
        has_bot ? ". With --init and another --out, a new run can start from its bot" : ""));
  }
  OpenRun run = start_run(request, observer);
  observer.notice(request.out->string() + " held no run to resume, so it starts here");
  return run;
}

}  // namespace boxilies
