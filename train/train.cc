#include "train/train.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "env/base/thread_pool.h"
#include "train/run/open_run.h"

namespace boxilies {
namespace {

// The most work that a kill can cost, however far apart the milestones are.
constexpr double kSecondsBetweenSaves = 120;

// One thread learns at a time. Where there are cores to spare, others share the optimiser's step.
int learner_threads(const TrainConfig& config) {
  return std::clamp(thread_count(config) / 2, 1, 4);
}

// The learner's numbers are no longer finite.
struct Diverged {};
struct OutOfTime {};

// The loop. In each iteration the learner works on the replay as it stood, while the other threads
// play with the weights as they stood; the learner's thread joins them when it is done. Nothing
// that they share changes meanwhile, so the result doesn't depend on who does what, or when.
class Trainer {
 public:
  Trainer(OpenRun run, const TrainRequest& request, const TrainObserver& observer)
      : folder_(std::move(run.folder)),
        state_(std::move(run.state)),
        config_(state_.config),
        observer_(observer),
        make_learner_(request.make_learner ? request.make_learner : make_learner),
        seconds_before_(state_.totals.seconds),
        saved_(state_.totals),
        pool_(thread_count(config_) - learner_threads(config_) + 1),
        games_(request.make_game_source ? request.make_game_source(config_)
                                        : make_local_games(config_, pool_.threads())) {}

  TrainResult run() {
    if (observer_.started) observer_.started(folder_->path(), config_, state_.totals);
    if (state_.totals.iterations > 0) folder_->publish(state_);
    try {
      if (is_graded() && folder_->awaits_strength(state_.totals.iterations)) {
        folder_->add_strength(grade());
      }
      while (!state_.is_finished()) iterate();
      record();
    } catch (const Cancelled&) {
      return stop(TrainEnding::kStopped);
    } catch (const OutOfTime&) {
      return stop(TrainEnding::kTimeLimit);
    } catch (const EvaluatorError&) {
      stop_diverged();
    } catch (const Diverged&) {
      stop_diverged();
    }
    return end(TrainEnding::kFinished);
  }

 private:
  struct Update {
    std::int64_t steps = 0;
    float learning_rate = 0;
    Losses losses;
    LearnerState state;
  };

  TrainResult stop(TrainEnding ending) {
    if (unrecorded_) append_row();
    if (saved_.iterations != state_.totals.iterations || saved_.iterations == 0) save();
    return end(ending);
  }

  TrainResult end(TrainEnding ending) {
    report_progress();
    return {folder_->path(), ending, config_, state_.totals, state_.learner.weights};
  }

  void check_cancelled() {
    observer_.check_cancelled();
    if (config_.time_limit > 0 && stopwatch_.seconds() > config_.time_limit &&
        !state_.is_finished()) {
      throw OutOfTime();
    }
  }

  void iterate() {
    check_cancelled();
    const double began = stopwatch_.seconds();
    const CancelCheck check = [this] { check_cancelled(); };
    const int tasks = games_->order(
        state_.learner.weights, config_.self_play,
        {derive_seed(config_.seed, kGameStream), state_.totals.games, config_.games_per_iteration});
    Update update;
    pool_.run(tasks + 2, [&](int task, int thread) {
      if (task == 0) {
        update = learn();
      } else if (task == 1) {
        record();
      } else {
        games_->work(task - 2, thread, check);
      }
    });
    report_progress();
    advance(std::move(update), collect(check), began);
  }

  // The run is still sound when its cluster fails, so it loses no finished iteration.
  PlayedGames collect(const CancelCheck& check) {
    try {
      return games_->collect(check);
    } catch (const std::exception&) {
      if (saved_.iterations != state_.totals.iterations) save();
      throw;
    }
  }

  Update learn() {
    if (!learner_) {
      learner_ = make_learner_(state_.learner, {config_.device, config_.precision,
                                                learner_threads(config_), config_.weight_decay});
    }
    Update update;
    if (state_.replay.size() < config_.batch_size) return update;
    update.steps = state_.totals.samples_due / config_.batch_size;
    for (std::int64_t step = 0; step < update.steps; ++step) {
      check_cancelled();
      // The first iteration has nothing to learn from.
      const double within = (static_cast<double>(step) + 0.5) / static_cast<double>(update.steps);
      update.learning_rate = learning_rate_at(
          config_, (state_.totals.iterations - 1 + within) / (config_.iterations - 1));
      Random random(
          derive_seed(derive_seed(config_.seed, kStepStream), state_.learner.steps + step));
      const std::vector<Sample> batch = state_.replay.draw(config_.batch_size, random);
      update.losses.add(learner_->step(batch, update.learning_rate, random),
                        1 / static_cast<double>(update.steps));
    }
    if (update.steps > 0) update.state = learner_->state();
    return update;
  }

  void advance(Update update, PlayedGames played, double began) {
    MetricsRow row{.learning_rate = update.learning_rate};
    if (update.steps > 0) {
      if (!std::isfinite(update.losses.policy + update.losses.value) ||
          !is_finite(update.state.weights.arrays) || !is_finite(update.state.optimiser)) {
        throw Diverged();
      }
      state_.learner = std::move(update.state);
      row.losses = update.losses;
    }
    Totals& totals = state_.totals;
    const std::int64_t learned = update.steps * config_.batch_size;
    ++totals.iterations;
    totals.games += config_.games_per_iteration;
    totals.positions += played.samples.size();
    totals.simulations += played.simulations;
    totals.samples_due +=
        std::llround(std::ceil(1.0 * config_.reuse * played.samples.size())) - learned;
    state_.replay.add(std::move(played.samples), config_.replay_size);
    totals.seconds = seconds_before_ + stopwatch_.seconds();

    row.totals = totals;
    row.steps = state_.learner.steps;
    row.simulations_per_second =
        static_cast<double>(played.simulations) / (stopwatch_.seconds() - began);
    row.samples_per_second = static_cast<double>(learned) / (stopwatch_.seconds() - began);
    unrecorded_ = row;
  }

  // Grades and saves the iteration that ended last. It runs beside the next one.
  void record() {
    if (!unrecorded_) return;
    if (is_graded()) unrecorded_->strength = grade();
    append_row();
    if (state_.is_milestone() || state_.totals.seconds > saved_.seconds + kSecondsBetweenSaves) {
      save();
    }
  }

  // The first iteration leaves the network untrained, which is where the learning curve starts.
  bool is_graded() const { return state_.is_milestone() || state_.totals.iterations == 1; }

  Strength grade() {
    if (!monitor_) monitor_.emplace(config_, [this] { check_cancelled(); });
    Strength strength = monitor_->measure(state_.learner.weights, !state_.is_milestone());
    compare_with_best(strength);
    return strength;
  }

  // Warns when the bot first falls clearly behind its best checkpoint, and again at the end.
  void compare_with_best(const Strength& strength) {
    constexpr double kLeastFall = 0.02;
    const std::optional<RunFolder::Best> best = folder_->best_checkpoint();
    const Estimate now = strength.keeps_win_bare;
    if (!best || now.samples == 0) return;
    const bool is_behind = best->keeps_win > std::max(now.high, now.value + kLeastFall);
    const bool was_behind = std::exchange(is_behind_, is_behind);
    if (!is_behind || (was_behind && !state_.is_finished())) return;
    warning_ = fmt::format(
        "the bot has got worse: its bare network keeps the win {:.1f}% of the time, down from "
        "{:.1f}%. The best checkpoint is {}, which stays whole; --resume --from {} goes back to it",
        100 * now.value, 100 * best->keeps_win,
        folder_->checkpoints().path_of(best->iteration).string(), best->iteration);
  }

  void append_row() {
    folder_->append(*unrecorded_);
    unreported_.push_back(*unrecorded_);
    unrecorded_.reset();
  }

  void save() {
    folder_->save(state_);
    saved_ = state_.totals;
  }

  void report_progress() {
    for (const MetricsRow& row : std::exchange(unreported_, {})) {
      if (observer_.progress) observer_.progress(row);
    }
    if (!warning_.empty()) observer_.notice(std::exchange(warning_, ""));
  }

  // Checkpoints may have been saved while the numbers grew, so the run goes back to before them.
  [[noreturn]] void stop_diverged() const {
    const auto [sound, damaged] = folder_->checkpoints().load_newest(std::not_fn(has_blown_up));
    const int iteration = sound ? sound->totals.iterations : 0;
    if (iteration != saved_.iterations) {
      folder_->rewind_to(iteration, damaged, observer_.notice);
      if (sound) folder_->publish(*sound);
    }
    throw std::runtime_error(fmt::format(
        "training diverged in iteration {}: the network's numbers are no longer finite. The run is "
        "back at {}; resume it with a lower learning_rate",
        state_.totals.iterations + 1,
        iteration > 0 ? fmt::format("iteration {}, its last sound checkpoint", iteration)
                      : "its start"));
  }

  Stopwatch stopwatch_;
  std::unique_ptr<RunFolder> folder_;
  RunState state_;
  const TrainConfig& config_;
  const TrainObserver& observer_;
  decltype(TrainRequest::make_learner) make_learner_;
  double seconds_before_;
  Totals saved_;
  ThreadPool pool_;
  std::unique_ptr<GameSource> games_;
  std::unique_ptr<Learner> learner_;
  std::optional<RunMonitor> monitor_;
  std::optional<MetricsRow> unrecorded_;
  std::vector<MetricsRow> unreported_;
  std::string warning_;  // Not yet reported.
  bool is_behind_ = false;
};

}  // namespace

TrainResult train(const TrainRequest& request, const TrainObserver& observer) {
  return Trainer(open_run(request, observer), request, observer).run();
}

}  // namespace boxilies
