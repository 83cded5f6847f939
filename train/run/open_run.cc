#include "train/run/open_run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "agents/io/bot_file.h"
#include "env/system/disk.h"
#include "env/system/output.h"
#include "train/config/config_file.h"
#include "train/config/recipe.h"
#include "train/run/memory.h"

namespace boxilies {
namespace {

constexpr const char* kDefaultPreset = "standard";
// These make a run what it is. Any other setting may change on the way.
constexpr std::array<std::string_view, 8> kFixedSettings = {
    "game", "seed", "architecture", "width", "layers", "symmetric", "loss", "scheduler"};
// These say how far and where a run goes on, so they may be given for one that has ended too.
constexpr std::array<std::string_view, 4> kPacingSettings = {"iterations", "time_limit", "threads",
                                                             "device"};

// The request's config and overrides on top of `documents`.
std::vector<Node> with_request(std::vector<Node> documents, const TrainRequest& request) {
  if (request.config || documents.empty()) {
    documents.push_back(load_config(request.config.value_or(kDefaultPreset)));
  }
  documents.insert(documents.end(), request.overrides.begin(), request.overrides.end());
  return documents;
}

std::optional<NetworkShape> shape_of(const std::optional<Weights>& bot) {
  return bot ? std::optional(bot->shape) : std::nullopt;
}

std::shared_ptr<const Backend> backend_for(const TrainRequest& request, const TrainConfig& config) {
  return request.backend ? request.backend : backend_of(config);
}

std::vector<Node> with_architecture(std::vector<Node> documents, const TrainRequest& request) {
  if (request.make_backend) {
    documents.push_back(single_setting("architecture", kModelArchitecture, "model"));
  }
  return documents;
}

TrainRequest with_model_made(TrainRequest request, const std::vector<Node>& documents) {
  if (!request.make_backend) return request;
  const TrainConfig config = read_config(with_architecture(documents, request));
  request.backend = request.make_backend(config.games, config.seed);
  return request;
}

Roster roster_of(RunState& state, const TrainRequest& request, const CancelCheck& check_cancelled) {
  Roster roster(backend_for(request, state.config), request.players, !request.make_game_source,
                check_cancelled);
  roster.take_up(state);
  return roster;
}

// `resumed` has the settings of the checkpoint to go on from, which ask for nothing new.
TrainConfig runnable_config(const std::vector<Node>& asked, const std::optional<Weights>& initial,
                            const TrainRequest& request, const Notice& notice,
                            const std::optional<TrainConfig>& resumed = std::nullopt) {
  std::vector<Node> documents = asked;
  if (request.backend) {
    std::ranges::copy(request.backend->own_settings(), std::back_inserter(documents));
  }
  TrainConfig config = read_config(documents, shape_of(initial));
  const TrainConfig fitting = fitting_config(documents, shape_of(initial));
  std::vector usual = {fitting, resumed.value_or(fitting), fitting};
  // Nor do these ask for anything, whatever the defaults are.
  usual.back().evaluator = EvaluatorKind::kKernel;
  usual.back().self_play.short_openings = 0;
  std::vector<IdleSetting> idle = idle_settings(config);
  if (request.make_game_source) {
    idle.push_back({"evaluator", "a cluster's workers load no LibTorch"});
  }
  check_effects(asked, idle, usual, notice);
  try {
    const std::shared_ptr<const Backend> backend = backend_for(request, config);
    backend->fit(config, asked, usual, notice);
    check_config(config);
    // Else the run couldn't be resumed.
    parse_document(config_to_yaml(config), "the run's config, which spells out its games,");
    check_memory(config, *backend);
    if (!request.backend) check_learner(config.device);
  } catch (const SettingError& error) {
    refuse_at_setting(asked, error);
    throw;
  }
  return config;
}

RunState first_state(const TrainConfig& config, const std::optional<Weights>& initial,
                     const TrainRequest& request) {
  return {.config = config,
          .learner = {backend_for(request, config)->first_weights(config, initial)},
          .grading_effort = request.grading_effort.value_or(monitor_effort(config))};
}

OpenRun start_run(const TrainRequest& asked, const TrainObserver& observer) {
  const TrainRequest request = with_model_made(asked, with_request({}, asked));
  const std::optional<Weights> initial = request.initial_bot();
  const TrainConfig config =
      runnable_config(with_request({}, request), initial, request, observer.notice);
  RunState state = first_state(config, initial, request);
  Roster roster = roster_of(state, request, observer.check_cancelled);

  const std::filesystem::path name = request.config.value_or(kDefaultPreset);
  auto folder = std::make_unique<RunFolder>(
      request.out ? *request.out : RunFolder::make_new(name.stem().string()));
  folder->check_unused(initial);
  if (initial) save_bot(folder->path() / kInitialBotFileName, *initial);
  folder->write_config(config, never_own, observer.notice);
  folder->rewind_to(0, {}, observer.notice);
  return {std::move(folder), std::move(state), backend_for(request, config), std::move(roster)};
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

// A file that says what it should is left alone. One with somebody's own words is kept aside, and
// so is one whose edited values are not `taken_over`.
void renew_config(const RunFolder& folder, const Node& file, const TrainConfig& saved,
                  bool taken_over, const TrainConfig& config, const Notice& notice) {
  if (config == saved && is_run_config(file) &&
      std::filesystem::exists(folder.path() / kConfigFileName)) {
    return;
  }
  const auto is_own = [&](const std::filesystem::path& path) {
    const std::string text = read_file(path, kMaxDocumentBytes);
    if (taken_over && config_to_yaml(saved).starts_with(text)) return true;
    return std::ranges::any_of(folder.checkpoints().whole_iterations(), [&](int iteration) {
      return config_text_of(read_tensor_header(folder.checkpoints().path_of(iteration))
                                .value_or(TensorFile())) == text;
    });
  };
  folder.write_config(config, is_own, notice);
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
    const bool follows_device = key == "evaluator" && config.device != state.config.device;
    if (config.iterations == state.totals.iterations && !follows_device &&
        std::ranges::count(kPacingSettings, key) == 0) {
      throw InputError(fmt::format(
          "changing {} (from {} to {}) would have no effect, because the run is finished; a "
          "larger --set iterations=N extends it",
          key, before, after));
    }
  }
}

OpenRun resume_run(TrainRequest request, const TrainObserver& observer) {
  auto folder = std::make_unique<RunFolder>(*request.out);
  CheckpointSeries::Newest newest = checkpoint_to_resume(*folder, request.from);
  const std::optional<Weights> initial = folder->initial_bot();
  if (request.init && request.initial_bot() != initial) {
    throw InputError("--init can't change when a run is resumed; start a new run for that");
  }
  const std::vector<Node> saved = saved_settings(*folder, newest.state);
  const TrainConfig saved_config = read_config(saved, shape_of(initial));
  const std::vector<Node> documents =
      with_request(request.from ? std::vector{saved.front()} : saved, request);
  request = with_model_made(request, documents);
  const TrainConfig config =
      runnable_config(documents, initial, request, observer.notice,
                      newest.state ? std::optional(newest.state->config) : std::nullopt);
  RunState state =
      newest.state ? std::move(*newest.state) : first_state(saved_config, initial, request);
  check_changes(state, config);
  if (request.backend) {
    state.learner.weights = request.backend->adopt(state.learner.weights, config.games);
    // It refuses the state of another optimiser.
    request.backend->learner(state.learner, {.games = config.games});
  }
  const std::vector<SettingChange> changes = changes_between(state.config, config);
  if (config.opponents != state.config.opponents) state.changed_opponents.reset();
  state.config = config;
  Roster roster = roster_of(state, request, observer.check_cancelled);

  renew_config(*folder, saved.back(), saved_config, !request.from, config, observer.notice);
  for (const auto& [key, before, after] : changes) {
    observer.notice(fmt::format("{} changes from {} to {}", key, before, after));
  }
  if (state.is_finished()) {
    observer.notice("this run is finished; a larger --set iterations=N extends it");
  }
  folder->rewind_to(state.totals.iterations, newest.damaged, observer.notice);
  roster.read_past(folder->checkpoints(), state);
  return {std::move(folder), std::move(state), backend_for(request, config), std::move(roster)};
}

}  // namespace

TrainConfig config_of_new_run(const TrainRequest& asked) {
  const TrainRequest request = with_model_made(asked, with_request({}, asked));
  const std::optional<Weights> initial = request.initial_bot();
  TrainConfig config =
      runnable_config(with_request({}, request), initial, request, [](const std::string&) {});
  RunState state = first_state(config, initial, request);
  roster_of(state, request, never_cancelled);
  return config;
}

std::vector<IdleSetting> idle_settings_of_new_run(const TrainRequest& request) {
  return idle_settings(read_config(with_architecture(with_request({}, request), request),
                                   shape_of(request.initial_bot())));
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
