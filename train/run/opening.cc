#include "train/run/opening.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "agents/network/bot_file.h"
#include "agents/network/transfer.h"
#include "env/file/presets.h"
#include "train/config_file.h"

namespace boxilies {
namespace {

constexpr const char* kDefaultPreset = "standard";
// These make a run what it is. Any other setting may change on the way.
constexpr std::array<std::string_view, 4> kFixedSettings = {"game", "seed", "width", "layers"};

void notify(const TrainObserver& observer, const std::string& text) {
  if (observer.notice) observer.notice(text);
}

// With the request's config and overrides on top of `documents`.
TrainConfig requested_config(const TrainRequest& request, std::vector<Node> documents,
                             const std::optional<Weights>& initial) {
  if (request.config || documents.empty()) {
    documents.push_back(
        load_document(PresetKind::kTraining, request.config.value_or(kDefaultPreset)));
  }
  documents.insert(documents.end(), request.overrides.begin(), request.overrides.end());
  return read_config(documents, initial ? std::optional(initial->shape) : std::nullopt);
}

void check_can_run(const TrainConfig& config) {
  check_config(config);
  check_learner(config.device);
}

RunState first_state(const TrainConfig& config, const std::optional<Weights>& initial) {
  Weights weights =
      initial_weights(Game(config.game), config.network, derive_seed(config.seed, kWeightStream));
  if (initial) transfer_weights(*initial, weights);
  return {.config = config, .learner = {std::move(weights)}};
}

OpenRun start_run(const TrainRequest& request) {
  const auto initial = request.init ? std::optional(load_bot(*request.init)) : std::nullopt;
  const TrainConfig config = requested_config(request, {}, initial);
  check_can_run(config);
  RunState state = first_state(config, initial);

  const std::filesystem::path name = request.config.value_or(kDefaultPreset);
  auto folder = std::make_unique<RunFolder>(
      request.out ? *request.out : RunFolder::make_new(name.stem().string()));
  folder->check_unused();
  if (initial) save_bot(folder->path() / kInitialBotFileName, *initial);
  folder->begin(state);
  return {std::move(folder), std::move(state)};
}

std::optional<Weights> initial_bot_of(const RunFolder& folder, const TrainRequest& request) {
  const std::filesystem::path path = folder.path() / kInitialBotFileName;
  auto initial = std::filesystem::exists(path) ? std::optional(load_bot(path)) : std::nullopt;
  if (request.init && load_bot(*request.init) != initial) {
    throw InputError("--init can't change when a run is resumed; start a new run for that");
  }
  return initial;
}

// Starting again loses no more than using the checkpoint before the first would.
void check_can_start_again(const RunFolder& folder, const CheckpointSeries::Newest& newest) {
  const std::size_t files = folder.checkpoints().files().size();
  const bool has_bot = std::filesystem::exists(folder.path() / kBotFileName);
  if (files == 0 ? !has_bot : files == 1 && newest.damaged.size() == 1) return;
  std::string message = folder.path().string() + " has no checkpoint to go on from";
  for (const CheckpointSeries::Damaged& damaged : newest.damaged) {
    message += fmt::format("; {} is damaged ({})", damaged.path.string(), damaged.cause);
  }
  throw InputError(message + ". With --init, a new run can start from its bot");
}

void check_changes(const RunState& state, const TrainConfig& config) {
  for (const auto& [key, before, after] : changes_between(state.config, config)) {
    if (std::ranges::count(kFixedSettings, key) == 0) continue;
    throw InputError(
        fmt::format("{} can't change when a run is resumed (from {} to {}); start a "
                    "new run for that",
                    key, before, after));
  }
  if (config.iterations < state.totals.iterations) {
    throw InputError(fmt::format("iterations can't be {}: the run has already done {}",
                                 config.iterations, state.totals.iterations));
  }
}

OpenRun resume_run(const TrainRequest& request, const TrainObserver& observer) {
  auto folder = std::make_unique<RunFolder>(*request.out);
  const Node saved =
      load_document(PresetKind::kTraining, (folder->path() / kConfigFileName).string());
  const TrainConfig saved_config = read_config({&saved, 1});
  const std::optional<Weights> initial = initial_bot_of(*folder, request);
  const TrainConfig config = requested_config(request, {saved}, initial);

  CheckpointSeries::Newest newest = folder->checkpoints().load_newest();
  if (!newest.state) check_can_start_again(*folder, newest);
  RunState state = newest.state ? std::move(*newest.state) : first_state(saved_config, initial);
  check_changes(state, config);
  check_can_run(config);

  for (const CheckpointSeries::Damaged& damaged : newest.damaged) {
    CheckpointSeries::set_aside(damaged);
    notify(observer, fmt::format("{} is damaged ({}); going on from iteration {}",
                                 damaged.path.string(), damaged.cause, state.totals.iterations));
  }
  for (const auto& [key, before, after] : changes_between(state.config, config)) {
    notify(observer, fmt::format("{} changes from {} to {}", key, before, after));
  }
  state.config = config;
  if (state.is_finished()) {
    notify(observer, "this run is finished; a larger --set iterations=N extends it");
  }
  folder->begin(state);
  return {std::move(folder), std::move(state)};
}

}  // namespace

OpenRun open_run(const TrainRequest& request, const TrainObserver& observer) {
  if (request.out && request.out->empty()) throw InputError("--out names no folder");
  if (!request.resume) return start_run(request);
  if (!request.out) throw InputError("--resume needs --out, the folder of the run");
  if (std::filesystem::exists(*request.out / kConfigFileName)) return resume_run(request, observer);
  if (!request.config) {
    throw InputError(fmt::format("{} has no {}, so there is no run to resume",
                                 request.out->string(), kConfigFileName));
  }
  OpenRun run = start_run(request);
  notify(observer, request.out->string() + " held no run to resume, so it starts here");
  return run;
}

}  // namespace boxilies
