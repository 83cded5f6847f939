#include "cli/bench/workloads.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <map>
#include <numeric>
#include <ranges>
#include <system_error>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/network/architecture.h"
#include "agents/solver/solver.h"
#include "env/vector/vector_env.h"
#include "train/config/config_file.h"
#include "train/replay/replay.h"
#include "train/self_play/batched_games.h"
#include "train/train.h"

namespace boxilies {
namespace {

struct StepBuffers {
  StepBuffers(const Frame& frame, std::size_t games)
      : observations(games * ObservationLayout(frame).size),
        masks(games * frame.action_count()),
        rewards(games),
        terminated(games),
        actions(games) {}

  VectorEnv::Buffers spans() { return {observations, masks, rewards, terminated}; }

  std::vector<std::int8_t> observations;
  std::vector<std::uint8_t> masks;
  std::vector<float> rewards;
  std::vector<std::uint8_t> terminated;
  std::vector<std::int32_t> actions;
};

// Keeps a copy of each question that it passes on.
class QueryRecorder final : public Evaluator {
 public:
  explicit QueryRecorder(std::unique_ptr<Evaluator> evaluator) : evaluator_(std::move(evaluator)) {}

  void evaluate(std::span<Query> batch) override {
    evaluator_->evaluate(batch);
    for (const Query& query : batch) {
      const Game& game = games_.try_emplace(query.game->key(), *query.game).first->second;
      Copy& copy = copies_.emplace_back(Copy{*query.state,
                                             {query.moves.begin(), query.moves.end()},
                                             std::vector<float>(query.moves.size())});
      queries_.push_back({&copy.state, copy.moves, copy.logits, {}, &game});
    }
  }
  std::span<Query> queries() { return queries_; }

 private:
  struct Copy {
    State state;
    std::vector<Placement> moves;
    std::vector<float> logits;
  };

  std::unique_ptr<Evaluator> evaluator_;
  std::map<std::uint64_t, Game> games_;
  std::deque<Copy> copies_;
  std::vector<Query> queries_;
};

std::unique_ptr<Evaluator> kernel_evaluator(const TrainConfig& config, const Weights& weights) {
  return evaluators_of(weights, config.games.home(), Arithmetic::kFastest)();
}

// Self-play, batch by batch, of at most `games` games and for little more than `seconds`.
PlayedGames play_briefly(const TrainConfig& config, Evaluator& evaluator, int games,
                         double seconds) {
  SelfPlay self_play(config.games, with_leaves(config.self_play));
  PlayedGames played{Samples(config.games)};
  const Stopwatch stopwatch;
  for (int first = 0; first == 0 || (first < games && stopwatch.seconds() < seconds);
       first += kGamesPerBatch) {
    const PlayedGames batch =
        self_play.play({.first = first, .count = kGamesPerBatch}, evaluator, never_cancelled,
                       games_side_by_side(config.self_play.search));
    played.samples.append(batch.samples);
    played.simulations += batch.simulations;
  }
  return played;
}

Samples some_samples(const TrainConfig& config, const Weights& weights, double seconds) {
  return play_briefly(config, *kernel_evaluator(config, weights), 8 * kGamesPerBatch, seconds)
      .samples;
}

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "boxilies-bench-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), path_ + ": can't be made");
    }
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace

Workload vector_env_steps(const Games& set, int games, int threads, bool packs) {
  // With next-step autoreset some steps would make no move.
  auto env = std::make_shared<VectorEnv>(
      set, games,
      VectorEnvOptions{
          .threads = threads, .autoreset = Autoreset::kSameStep, .packs_observations = packs});
  std::vector<std::uint64_t> seeds(games);
  std::iota(seeds.begin(), seeds.end(), 0);
  env->reset(seeds, {});
  return [env, out = StepBuffers(set.frame(), games)]() mutable {
    env->sample_actions(out.actions);
    env->step(out.actions, out.spans());
    return env->size();
  };
}

Workload plain_steps(const Games& set, int games) {
  return [set, played = std::vector<std::shared_ptr<const Game>>(games),
          states = std::vector<State>(games), out = StepBuffers(set.frame(), games),
          random = Random()]() mutable {
    const Frame frame = set.frame();
    const std::size_t width = ObservationLayout(frame).size;
    const std::size_t actions = frame.action_count();
    for (std::size_t i = 0; i < states.size(); ++i) {
      State& state = states[i];
      if (!state.is_over()) play(*played[i], state, random_move(*played[i], state, random));
      out.terminated[i] = static_cast<std::uint8_t>(state.is_over());
      out.rewards[i] =
          state.is_over() && played[i] ? static_cast<float>(-sign(margin(*played[i], state))) : 0;
      if (state.is_over()) state = (played[i] = set.draw(random))->start(random);
      write_observation(frame, *played[i], state,
                        std::span(out.observations).subspan(i * width, width));
      write_action_mask(frame, *played[i], state,
                        std::span(out.masks).subspan(i * actions, actions));
    }
    return states.size();
  };
}

Workload buffer_writes(const Games& set, int games) {
  return [out = StepBuffers(set.frame(), games)]() mutable {
    std::ranges::fill(out.observations, 1);
    std::ranges::fill(out.masks, 1);
    std::ranges::fill(out.rewards, 0.0F);
    std::ranges::fill(out.terminated, 0);
    std::ranges::fill(out.actions, 0);
    return out.actions.size();
  };
}

Questions::Questions(const TrainConfig& config, const Weights& weights, double seconds) {
  const auto recorder = std::make_shared<QueryRecorder>(kernel_evaluator(config, weights));
  play_briefly(config, *recorder, (config.games.is_one() ? 1 : 16) * kGamesPerBatch, seconds);
  for (std::span<Query> rest = recorder->queries(); !rest.empty();) {
    batches_.push_back(rest.first(std::min<std::size_t>(kGamesPerBatch, rest.size())));
    rest = rest.subspan(batches_.back().size());
  }
  // So that any stretch of them is a fair sample of the boards and the plies.
  std::ranges::shuffle(batches_, Random());
  owner_ = recorder;
}

Workload Questions::answered_by(std::shared_ptr<Evaluator> evaluator) const {
  return [questions = *this, evaluator = std::move(evaluator), next = std::size_t{0}]() mutable {
    const std::span<Query> batch = questions.batches_[next++ % questions.batches_.size()];
    evaluator->evaluate(batch);
    return batch.size();
  };
}

std::pair<double, double> Questions::difference(Evaluator& one, Evaluator& other) const {
  std::array<std::vector<float>, 2> values;
  std::array<std::vector<float>, 2> priors;
  for (const std::span<Query> batch : batches_ | std::views::take(200)) {
    for (int side = 0; Evaluator* const evaluator : {&one, &other}) {
      evaluator->evaluate(batch);
      for (const Query& query : batch) {
        values[side].push_back(query.value.outcome);
        if (query.moves.empty()) continue;
        std::vector<float> prior(query.moves.size());
        plain_logit_ops().softmax(query.logits.data(), static_cast<int>(prior.size()), 1,
                                  prior.data());
        priors[side].insert(priors[side].end(), prior.begin(), prior.end());
      }
      ++side;
    }
  }
  const auto largest = [](const std::array<std::vector<float>, 2>& lists) {
    double found = 0;
    for (std::size_t i = 0; i < lists[0].size(); ++i) {
      const double gap = std::abs(lists[0][i] - lists[1][i]);
      found = std::isnan(gap) ? INFINITY : std::max(found, gap);
    }
    return found;
  };
  return {largest(values), largest(priors)};
}

int games_within(const TrainConfig& config, const Weights& weights, double seconds) {
  const Stopwatch stopwatch;
  some_samples(config, weights, 0);
  const double batches = std::clamp(seconds / stopwatch.seconds(), 1.0, 1e6);
  return std::min(config.games_per_iteration, kGamesPerBatch * static_cast<int>(batches));
}

Workload self_play_simulations(const TrainConfig& config, const Weights& weights, int threads) {
  return [source = std::shared_ptr(make_local_games(config, backend_of(config), threads)),
          pool = std::make_shared<ThreadPool>(threads), weights,
          games = GameRange{.count = config.games_per_iteration}]() mutable {
    const std::unique_ptr<GameOrder> order = source->order(weights, games, nullptr, {});
    pool->run(order->tasks(),
              [&](int task, int thread) { order->work(task, thread, never_cancelled); });
    games.first += games.count;
    return order->collect(never_cancelled, on_this_thread).simulations;
  };
}

Workload batched_simulations(const TrainConfig& config, const Weights& weights, int threads,
                             BatchedCost& cost) {
  const auto backend = std::make_shared<LibTorchBackend>(config.device);
  return
      [source = std::shared_ptr(make_batched_games(config, backend, kGamesPerSharedBatch, threads)),
       weights, games = GameRange{.count = config.games_per_iteration}, &cost]() mutable {
        std::array<std::unique_ptr<GameOrder>, 2> orders;
        for (auto& order : orders) {
          order = source->order(weights, games, nullptr, {});
          games.first += games.count;
        }
        const std::int64_t before = cost.simulations;
        for (const auto& order : orders) {
          cost.simulations += order->collect(never_cancelled, on_this_thread).simulations;
          cost.seconds += order->cost().seconds;
          cost.batches += order->cost().batches;
          cost.positions += order->cost().positions;
        }
        return cost.simulations - before;
      };
}

Workload timed_searches(const Game& game, const Weights& weights, int threads, double seconds) {
  // With its endings, master would solve a small game and make no simulation.
  const PlayerSpec spec = {.options = {.simulations = kEndlessSimulations,
                                       .seconds = seconds,
                                       .endgame = 0,
                                       .threads = threads}};
  // A player that has seen the position would go on from there.
  return [make = make_player(spec, game, weights), start = game.start()] {
    // On a busy machine, a short time can be up before the threads have started.
    while (true) {
      const auto simulations = make()->choose_one({.state = start}).simulations;
      if (simulations > 0) return simulations;
    }
  };
}

Workload batch_simulations(const TrainConfig& config, const Weights& weights, int games) {
  return [self_play = std::make_shared<SelfPlay>(config.games, with_leaves(config.self_play)),
          evaluator = std::shared_ptr(kernel_evaluator(config, weights)),
          range = GameRange{.count = games}]() mutable {
    range.first += range.count;
    return self_play->play(range, *evaluator, never_cancelled, range.count).simulations;
  };
}

Workload learner_samples(const TrainConfig& config, const Weights& weights,
                         const LearnerOptions& options, double seconds) {
  Replay replay;
  replay.add(some_samples(config, weights, seconds), config.replay_size);

  return [learner = std::shared_ptr(make_learner({weights}, options)), replay = std::move(replay),
          pool = std::make_shared<ThreadPool>(options.threads), config, random = Random(),
          steps = is_gpu(options.device) ? 16 : 1]() mutable {
    for (int step = 0; step < steps; ++step) {
      // So slowly that the network stays as it was given.
      learner->step(replay, draw_batch(replay, config.batch_size, learner->sharding(), random()),
                    config.learning_rate / 1000, std::bind_front(&ThreadPool::run, pool));
    }
    if (Losses unused; steps > 1) learner->end_steps(unused);
    return steps * config.batch_size;
  };
}

Workload replay_samples(const TrainConfig& config, const Weights& weights) {
  return [samples = some_samples(config, weights, INFINITY), config, random = Random()]() mutable {
    Replay replay;
    while (replay.size() < config.replay_size) replay.add(samples, config.replay_size);
    for (int drawn = 0; drawn < replay.size(); ++drawn) replay[replay.draw(random)];
    return replay.size();
  };
}

Workload training_iterations(const TrainConfig& config) {
  return [config] {
    const ScratchFolder folder;
    return train({.overrides = {parse_document(config_to_yaml(config), "the benchmark"),
                                parse_override("threads=1")},
                  .out = folder.path() / "run"})
        .totals.iterations;
  };
}

std::vector<Trace> traced_iterations(TrainConfig config, const Weights& weights, int threads,
                                     int iterations) {
  // The first load LibTorch, and have little to learn from.
  constexpr int kWarmUp = 2;
  config.threads = threads;
  config.time_limit = 0;
  config.iterations = std::max(config.iterations, 100 * iterations);
  const ScratchFolder folder;
  save_bot(folder.path() / "bot", weights);
  std::vector<Trace> traces;
  std::atomic<bool> has_enough = false;
  train({.overrides = {parse_document(config_to_yaml(config), "the benchmark")},
         .out = folder.path() / "run",
         .init = folder.path() / "bot"},
        {.traced =
             [&](const Trace& trace) {
               traces.push_back(trace);
               has_enough = std::ssize(traces) >= kWarmUp + iterations;
             },
         .check_cancelled =
             [&] {
               if (has_enough) throw Cancelled();
             }});
  return {traces.begin() + kWarmUp, traces.end()};
}

Workload cold_solves(const Game& game) {
  return [game] {
    Solver(game).solve(game.start());
    return 1;
  };
}

Workload opening_moves(const Game& game, std::shared_ptr<Player> player) {
  return [game, player = std::move(player)] {
    Line line = {.state = game.start()};
    while (2 * line.state.ply < game.length()) extend(game, line, player->choose_one(line).move);
    return line.state.ply;
  };
}

}  // namespace boxilies
