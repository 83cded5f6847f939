#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "env/io/document.h"
#include "train/backend.h"
#include "train/run/roster.h"
#include "train/run/run_folder.h"
#include "train/self_play/game_source.h"
#include "train/trace.h"

namespace boxilies {

struct TrainRequest {
  // A preset or a file. Without one: the run's own when resuming, else `standard`.
  std::optional<std::string> config;
  // Maps of settings on top of it, the last on top: see parse_override().
  std::vector<Node> overrides;
  // Without one: a new folder under runs/.
  std::optional<std::filesystem::path> out;
  // Goes on with the run in `out`. If there is none, it is started, provided that `config` is
  // given.
  bool resume = false;
  // Resumes from this iteration's checkpoint, with its settings. Later ones are set aside.
  std::optional<int> from;
  // A bot to start from, or its file.
  std::optional<std::variant<std::filesystem::path, Weights>> init;
  // Of a new run's grades, in place of monitor_effort().
  std::optional<double> grading_effort;
  // In place of the one that the config names.
  std::shared_ptr<const Backend> backend;
  // Or one for a user's model, once the games are known.
  BackendMaker make_backend;
  GivenPlayers players;
  // Called once the run's folder can be resumed. Without it the run's own threads play.
  GameSourceMaker make_game_source;

  // Throws InputError.
  std::optional<Weights> initial_bot() const;
};

// What an observer makes of a row.
struct Response {
  OwnMetrics metrics;  // To add to it.
  // From the next iteration on.
  std::optional<Words> opponents;
  std::optional<float> opponent_share;
  GivenPlayers players;
};

// All but check_cancelled are called on the caller's thread.
struct TrainObserver {
  Notice notice = [](const std::string&) {};
  std::function<void(const std::filesystem::path&, const TrainConfig&, const Totals&)> started;
  // With each row of metrics.jsonl, once it is written.
  std::function<void(const MetricsRow&)> progress;
  // After that. The learner waits for it, so it finds a model as the row describes it, and may
  // change it.
  std::function<Response(const MetricsRow&)> respond;
  std::function<void(const Trace&)> traced;  // After each iteration.
  // Once it throws Cancelled, the run saves and returns.
  CancelCheck check_cancelled = never_cancelled;
};

enum class TrainEnding : std::uint8_t { kFinished, kTimeLimit, kStopped };

struct TrainResult {
  std::filesystem::path folder;
  TrainEnding ending = TrainEnding::kFinished;
  TrainConfig config;
  Totals totals;
  LearnerState learner;
  std::shared_ptr<const Backend> backend;
};

// Learns the game from self-play alone. Bad input throws InputError before anything on disk has
// changed. After any other exception the run can be resumed from its last checkpoint.
TrainResult train(const TrainRequest& request, const TrainObserver& observer = {});

}  // namespace boxilies
