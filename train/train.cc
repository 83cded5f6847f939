#include "train/train.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <tuple>

#include "agents/io/bot_file.h"
#include "env/system/thread_pool.h"
#include "train/run/open_run.h"
#include "train/run/recorder.h"

namespace boxilies {
namespace {

// The most work that a kill can cost, however far apart the milestones are.
constexpr double kSecondsBetweenSaves = 120;

// The learner's numbers are no longer finite.
struct Diverged {};
struct OutOfTime {};

OwnMetrics scores_against(const Words& opponents, const std::vector<Record>& records) {
  std::map<std::string, Record> by_name;
  for (std::size_t i = 0; i < records.size(); ++i) by_name[opponents[i]].add(records[i]);
  OwnMetrics scores;
  for (const auto& [name, record] : by_name) {
    if (record.games() > 0) scores[kScorePrefix + name] = record.points() / record.games();
  }
  return scores;
}

// The loop. Iteration k learns from the games up to k - 1, and its own games are played with the
// weights of k - 1. So the games of k + 1 start as soon as k has learned, while those of k still
// run, and no thread waits for the end of an iteration. Each task reads only what no other changes,
// so the result doesn't depend on who does what, or when.
class Trainer {
 public:
  Trainer(OpenRun run, const TrainRequest& request, const TrainObserver& observer)
      : folder_(std::move(run.folder)),
        state_(std::move(run.state)),
        config_(state_.config),
        observer_(observer),
        backend_(std::move(run.backend)),
        roster_(std::move(run.roster)),
        seconds_before_(state_.totals.seconds),
        seconds_at_save_(seconds_before_),
        is_finished_(state_.is_finished()),
        // A run that waits for its grades lends them its threads. A model takes one call at a time.
        recorder_(*folder_, state_, *backend_, check_,
                  observer.respond && !state_.learner.weights.model ? thread_count(config_) : 1),
        plays_elsewhere_(request.make_game_source),
        source_(request.make_game_source
                    ? request.make_game_source(config_, *backend_)
                    : make_local_games(config_, backend_, thread_count(config_))),
        pool_(thread_count(config_)) {}
  ~Trainer() { end_tasks(); }
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  TrainResult run() {
    if (observer_.started) observer_.started(folder_->path(), config_, state_.totals);
    backend_->use_threads(config_.threads);
    if (state_.totals.iterations > 0) folder_->publish(state_);
    try {
      recorder_.catch_up(state_);
      order_anew();
      while (!state_.is_finished()) iterate();
      record_all();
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
  using Priority = ThreadPool::Priority;

  struct Update {
    std::int64_t steps = 0;
    float learning_rate = 0;
    Losses losses;
    LearnerState state;
    OwnMetrics terms;
  };
  struct Ordered {
    std::shared_ptr<GameOrder> order;
    ThreadPool::Handle job;
    std::shared_ptr<std::atomic<bool>> is_dropped;
    Words guests;
  };

  void check_cancelled() {
    if (is_ending_) throw Cancelled();
    observer_.check_cancelled();
    if (config_.time_limit > 0 && stopwatch_.seconds() > config_.time_limit && !is_finished_) {
      throw OutOfTime();
    }
  }

  void iterate() {
    check_cancelled();
    // Loading LibTorch overlaps the first games, and is no part of the run's CPU time.
    if (!learner_) {
      learner_ = backend_->learner(
          state_.learner, {config_.device, config_.precision, pool_.threads(), config_.weight_decay,
                           false, config_.games, config_.value_weight});
      // An optimiser may have a state before its first step.
      state_.learner = learner_->state();
    }
    const double began = stopwatch_.seconds();
    const auto serial_seconds = [this, before = thread_seconds() - pool_.owners_seconds()] {
      return thread_seconds() - pool_.owners_seconds() - before;
    };
    trace_ = {};
    start_recording();
    Update update = learn();
    Ordered next;
    if (state_.totals.iterations + 1 < config_.iterations) {
      next = order((update.steps > 0 ? update.state : state_.learner).weights,
                   state_.totals.iterations + 1, state_.totals.games + config_.games_per_iteration);
    }
    Ordered ended = std::exchange(games_, std::move(next));
    PlayedOrder played = collect(ended);
    if (recording_ && (is_recorder_behind() || ThreadPool::is_done(recording_))) finish_recording();
    state_.replay.add(played.samples, config_.replay_size, for_each_);
    state_.totals.cpu_seconds += trace_.work + serial_seconds();
    update.terms.merge(scores_against(ended.guests, played.records));
    advance(update, played, began);
    discard(std::tuple(std::move(ended), std::move(played), std::move(update)));

    const bool has_changed = observer_.respond && hear_observer();
    roster_.remember(state_);
    if (has_changed) order_anew();

    trace_.serial = serial_seconds();
    trace_.work += trace_.serial;
    if (observer_.traced) observer_.traced(trace_);
  }

  Ordered order(const Weights& weights, int iterations, std::int64_t first) {
    Lineup lineup = roster_.lineup(config_, iterations, weights);
    Ordered games = {.is_dropped = std::make_shared<std::atomic<bool>>()};
    for (const auto& guest : lineup.guests) games.guests.push_back(guest->name);
    games.order = source_->order(
        weights, {derive_seed(config_.seed, kGameStream), first, config_.games_per_iteration},
        learner_.get(), std::move(lineup));
    games.job = pool_.start(
        Priority::kBulk, games.order->tasks(),
        [this, order = games.order, is_dropped = games.is_dropped](int task, int thread) {
          if (*is_dropped) return;
          order->work(task, thread, [&] {
            check_cancelled();
            pool_.yield(thread);
          });
        });
    return games;
  }

  // The next iteration's games as a resume would order them, in place of any that are under way.
  void order_anew() {
    if (games_.order) {
      *games_.is_dropped = true;
      // A cluster answers every order.
      plays_elsewhere_ ? void(collect(games_)) : void(pool_.finish(games_.job, check_));
      games_ = {};
    }
    if (!state_.is_finished()) {
      games_ = order(state_.learner.weights, state_.totals.iterations, state_.totals.games);
    }
  }

  PlayedOrder collect(const Ordered& games) {
    const ThreadPool::Cost cost = pool_.finish(games.job, check_);
    trace_.work += cost.all;
    trace_.playing_span = cost.longest;
    try {
      PlayedOrder played = games.order->collect(check_, for_each_);
      trace_.work += games.order->cost().seconds;
      return played;
    } catch (const std::exception&) {
      if (!plays_elsewhere_) throw;
      // The run is still sound when its cluster fails, so it loses no finished iteration.
      record_all();
      stop(TrainEnding::kStopped);
      throw;
    }
  }

  // Freeing each thread's buffers would hold up the next update.
  template <typename Garbage>
  void discard(Garbage garbage) {
    if (pool_.threads() == 1) return;
    pool_.start(Priority::kSoon, 1,
                [held = std::make_shared<std::optional<Garbage>>(std::move(garbage))](int, int) {
                  held->reset();
                });
  }

  // A stage that the next update waits for.
  void run_stage(int tasks, const ThreadPool::Task& task) {
    // The tasks use what is on the caller's stack, so they are not left running.
    const ThreadPool::Cost cost =
        pool_.finish(pool_.start(Priority::kUrgent, tasks, task), never_cancelled);
    trace_.work += cost.all;
    trace_.learning_span += cost.longest;
  }

  Update learn() {
    Update update;
    if (state_.replay.size() < config_.batch_size) return update;
    update.steps = state_.totals.samples_due / config_.batch_size;
    // No step changes the replay, so all draw at once, and none waits for it.
    std::vector<std::vector<DrawnShard>> batches(update.steps);
    run_stage(static_cast<int>(update.steps), [&](int step, int /*thread*/) {
      check_cancelled();
      batches[step] = draw_batch(
          state_.replay, config_.batch_size, learner_->sharding(),
          derive_seed(derive_seed(config_.seed, kStepStream), state_.learner.steps + step));
    });
    Losses sum;
    for (std::int64_t step = 0; step < update.steps; ++step) {
      check_cancelled();
      // The first iteration has nothing to learn from.
      const double within = (static_cast<double>(step) + 0.5) / static_cast<double>(update.steps);
      update.learning_rate = learning_rate_at(
          config_, (state_.totals.iterations - 1 + within) / (config_.iterations - 1));
      sum.add(learner_->step(state_.replay, batches[step], update.learning_rate, for_each_), 1);
      update.learning_rate = learner_->last_rate(update.learning_rate);
    }
    if (update.steps == 0) return update;
    update.state = learner_->end_steps(sum);
    for (const auto& [name, term] : learner_->take_terms()) {
      update.terms["loss_" + name] = term / static_cast<double>(update.steps);
    }
    update.losses.add(sum, 1 / static_cast<double>(update.steps));
    if (!std::isfinite(update.losses.policy + update.losses.value) ||
        !is_finite(update.state.weights.arrays) || !is_finite(update.state.optimiser)) {
      throw Diverged();
    }
    return update;
  }

  // `update` gets the learner's earlier state.
  void advance(Update& update, const PlayedOrder& played, double began) {
    MetricsRow row{.learning_rate = update.learning_rate, .own = update.terms};
    if (update.steps > 0) {
      std::swap(state_.learner, update.state);
      row.losses = update.losses;
    }
    Totals& totals = state_.totals;
    const std::int64_t learned = update.steps * config_.batch_size;
    ++totals.iterations;
    totals.games += config_.games_per_iteration;
    totals.positions += played.positions;
    totals.simulations += played.simulations;
    totals.samples_due += std::llround(std::ceil(1.0 * config_.reuse * played.positions)) - learned;
    totals.seconds = seconds_before_ + stopwatch_.seconds();
    is_finished_ = state_.is_finished();

    row.totals = totals;
    row.unix_seconds =
        std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    row.steps = state_.learner.steps;
    row.simulations_per_second =
        static_cast<double>(played.simulations) / (stopwatch_.seconds() - began);
    row.samples_per_second = static_cast<double>(learned) / (stopwatch_.seconds() - began);
    const bool is_saved =
        state_.is_milestone() || totals.seconds > seconds_at_save_ + kSecondsBetweenSaves;
    if (is_saved) seconds_at_save_ = totals.seconds;
    unrecorded_.push_back({row, is_saved});
    if (is_saved || state_.is_graded()) unrecorded_.back().state = state_;
  }

  // A grade takes one thread about this share of the time that the whole run would. The run may be
  // so far ahead of it, but holds no more than one further state for it.
  bool is_recorder_behind() const {
    constexpr double kShareOfGrade = 1.0 / 128;
    return static_cast<double>(unrecorded_.size() + 1) >=
               kShareOfGrade * config_.iterations * pool_.threads() ||
           std::ranges::any_of(unrecorded_, &Recorder::Entry::is_saved) || pool_.threads() == 1;
  }

  void start_recording() {
    if (recording_ || unrecorded_.empty()) return;
    hand_over();
    recording_ = pool_.start(Priority::kSoon, 1, [this](int, int) { recorder_.record(); });
  }

  void finish_recording() {
    if (recording_) pool_.finish(recording_, check_);
    recording_.reset();
    report_progress();
  }

  void hand_over() {
    for (Recorder::Entry& entry : std::exchange(unrecorded_, {})) recorder_.add(std::move(entry));
  }

  void record_all() {
    finish_recording();
    hand_over();
    recorder_.record();
  }

  void report_progress() {
    for (const MetricsRow& row : recorder_.take_rows()) {
      if (observer_.progress) observer_.progress(row);
      last_row_ = row;
    }
    for (const std::string& note : recorder_.take_notes()) observer_.notice(note);
  }

  // What the observer changes belongs to this iteration, and to its checkpoint. Returns whether the
  // next games depend on it.
  bool hear_observer() {
    record_all();
    report_progress();
    const Response response = observer_.respond(last_row_);
    const bool is_saved = recorder_.saved_iteration() == state_.totals.iterations;
    if (!response.metrics.empty()) folder_->add_metrics(response.metrics, is_saved);
    bool has_changed = false;
    if (state_.learner.weights.model) {
      const LearnerState before = std::exchange(state_.learner, learner_->state());
      has_changed = before.weights != state_.learner.weights;
      if (!has_changed && is_saved && before != state_.learner) recorder_.save(state_);
    }
    if (response.opponents || response.opponent_share) {
      has_changed |=
          roster_.change(state_, response.opponents, response.opponent_share, response.players);
      roster_.read_past(folder_->checkpoints(), state_);
    }
    if (has_changed && is_saved) recorder_.save(state_);
    return has_changed;
  }

  void end_tasks() {
    is_ending_ = true;
    pool_.abandon_all();
    games_ = {};
  }

  TrainResult stop(TrainEnding ending) {
    end_tasks();
    // A failure to write must not pass for a clean stop.
    if (recording_) ThreadPool::rethrow_failure(recording_);
    hand_over();
    state_ = recorder_.stop(state_);
    return end(ending);
  }

  TrainResult end(TrainEnding ending) {
    report_progress();
    return {folder_->path(), ending, config_, state_.totals, state_.learner, backend_};
  }

  // Checkpoints may have been saved while the numbers grew, so the run goes back to before them.
  [[noreturn]] void stop_diverged() {
    try {
      record_all();
    } catch (...) {
      // Such weights may be beyond grading. What was saved before decides.
      is_ending_ = true;
    }
    end_tasks();
    const auto [sound, damaged] = folder_->checkpoints().load_newest(
        [&](const RunState& saved) { return !has_blown_up(saved, *backend_); });
    const int iteration = sound ? sound->totals.iterations : 0;
    if (iteration != recorder_.saved_iteration()) {
      folder_->rewind_to(iteration, damaged, observer_.notice);
      if (sound) folder_->publish(*sound);
      for (const std::string& note : folder_->take_notes()) observer_.notice(note);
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
  const TrainConfig config_;
  const TrainObserver& observer_;
  std::shared_ptr<const Backend> backend_;
  Roster roster_;
  double seconds_before_;
  double seconds_at_save_;
  std::atomic<bool> is_finished_;
  std::atomic<bool> is_ending_ = false;
  const CancelCheck check_ = [this] { check_cancelled(); };
  const ForEachTask for_each_ = std::bind_front(&Trainer::run_stage, this);
  Recorder recorder_;  // It is the job's while there is one.
  ThreadPool::Handle recording_;
  std::vector<Recorder::Entry> unrecorded_;
  MetricsRow last_row_;  // That was reported.
  bool plays_elsewhere_;
  std::unique_ptr<GameSource> source_;
  Ordered games_;  // Of the next iteration to end.
  std::unique_ptr<Learner> learner_;
  Trace trace_;
  ThreadPool pool_;
};

}  // namespace

std::optional<Weights> TrainRequest::initial_bot() const {
  if (!init) return std::nullopt;
  const auto* const path = std::get_if<std::filesystem::path>(&*init);
  return path != nullptr ? load_bot(*path) : std::get<Weights>(*init);
}

TrainResult train(const TrainRequest& request, const TrainObserver& observer) {
  return Trainer(open_run(request, observer), request, observer).run();
}

}  // namespace boxilies
