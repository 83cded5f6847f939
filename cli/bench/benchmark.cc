#include "cli/bench/benchmark.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "agents/network/architecture.h"
#include "agents/players/bot.h"
#include "agents/solver/solver.h"
#include "cli/bench/workloads.h"
#include "env/base/error.h"
#include "train/learner.h"
#include "train/self_play/self_play.h"

namespace boxilies {
namespace {

constexpr int kEnvGames = 4096;

struct Contender {
  std::string name;
  Workload workload;
};

// Measures one part and reports its figures.
class PartRun {
 public:
  PartRun(std::string part, const BenchmarkSettings& settings, const FigurePrinter& print)
      : part_(std::move(part)),
        settings_(settings),
        config_(settings.config),
        weights_(settings.weights),
        game_(settings.config.games.home()),
        print_(print) {}

  void env() {
    compare("steps/s", Timer::kCpu,
            {{"vector environment", vector_env_steps(config_.games, kEnvGames, 1)},
             {"plain rules", plain_steps(config_.games, kEnvGames)},
             {"writing the buffers", buffer_writes(config_.games, kEnvGames)},
             {"with packed observations", vector_env_steps(config_.games, kEnvGames, 1, true)}});
    compare("steps/s", Timer::kCpu,
            {{"ten times the games", vector_env_steps(config_.games, 10 * kEnvGames, 1)},
             {"writing their buffers", buffer_writes(config_.games, 10 * kEnvGames)}});
  }

  void network() {
    const Questions questions(config_, weights_, settings_.seconds);
    const auto with = [&](Arithmetic arithmetic) {
      return questions.answered_by(evaluators_of(weights_, game_, arithmetic)());
    };
    std::vector<Contender> contenders = {{"kernel", with(Arithmetic::kFastest)},
                                         {"float kernel", with(Arithmetic::kFloat)},
                                         {"plain kernel", with(Arithmetic::kPlainFloat)}};
    if (has_libtorch()) {
      contenders.push_back(
          {"LibTorch", questions.answered_by(libtorch_evaluator(weights_, game_))});
    }
    compare("evaluations/s", Timer::kCpu, contenders);
  }

  void self_play() {
    compare("simulations/s", Timer::kCpu,
            {{"self-play", self_play_simulations(brief_config(1), weights_, 1)}});
  }

  void learner() {
    if (!has_libtorch()) return;
    compare("samples/s", Timer::kCpu,
            {{"learner in float32", learning({})},
             {"learner in bfloat16", learning({.precision = Precision::kBfloat16})},
             {"autograd in float32", learning({.autograd = true})}});
    if (!is_gpu(config_.device)) return;
    const int threads = settings_.threads;
    compare(
        "samples/s", Timer::kWall,
        {{"on the GPU",
          learning({.device = config_.device, .precision = config_.precision, .threads = threads})},
         {fmt::format("on {} threads", threads), learning({.threads = threads})}});
  }

  // Self-play as `device: cuda` has it, on whichever device the settings name.
  void batching() {
    if (!has_libtorch()) return;
    const int threads = settings_.threads;
    TrainConfig by_kernel = brief_config(threads);
    by_kernel.evaluator = EvaluatorKind::kKernel;
    // A GPU needs whole iterations to fill its batches.
    const TrainConfig& batched = is_gpu(config_.device) ? config_ : by_kernel;
    BatchedCost cost;
    const Workload shared = batched_simulations(batched, weights_, threads, cost);
    // The first games grow the buffers that a run then keeps.
    shared();
    cost = {};
    compare("simulations/s", Timer::kWall,
            {{"LibTorch, batched across threads", shared},
             {"the kernel", self_play_simulations(by_kernel, weights_, threads)}});
    report("mean batch", {1.0 * cost.positions / cost.batches}, "positions");

    const Workload whole = self_play_simulations(by_kernel, weights_, 1);
    const Rounds rates = race({&whole, 1}, settings_.seconds, Timer::kCpu)[0];
    const Rounds host(rates.size(), cost.seconds / static_cast<double>(cost.simulations));
    report("the host's time for a simulation", {1e6 * host[0]}, "us");
    report("that / the kernel's whole simulation",
           quotients(rates, quotients(Rounds(rates.size(), 1), host)), "x");

    const auto [value, prior] =
        Questions(config_, weights_, settings_.seconds)
            .difference(*libtorch_evaluator(weights_, game_, config_.device),
                        *evaluators_of(weights_, game_)());
    report("largest error of a value", {100 * value}, "%");
    report("largest error of a prior", {100 * prior}, "%");
  }

  void threads() {
    const int many = settings_.threads;
    for (const int games : {kEnvGames, 16 * kEnvGames}) {
      compare(
          "steps/s", Timer::kWall,
          {{fmt::format("{} games, {} threads", games, many),
            vector_env_steps(config_.games, games, many)},
           {fmt::format("{} games, 1 thread", games), vector_env_steps(config_.games, games, 1)}});
    }
    const TrainConfig brief = brief_config(many);
    compare(
        "simulations/s", Timer::kWall,
        {{fmt::format("self-play, {} threads", many), self_play_simulations(brief, weights_, many)},
         {"self-play, 1 thread", self_play_simulations(brief, weights_, 1)}});
    const double seconds = std::min(0.2, settings_.seconds / kRounds);
    compare("simulations/s", Timer::kWall,
            {{fmt::format("one position, {} threads", many),
              timed_searches(game_, weights_, many, seconds)},
             {"one position, 1 thread", timed_searches(game_, weights_, 1, seconds)}});
    if (!has_libtorch()) return;
    compare("samples/s", Timer::kWall,
            {{fmt::format("learner, {} threads", many), learning({.threads = many})},
             {"learner, 1 thread", learning({})}});
  }

  // With a thread for each core of a large machine, so that tasks have the size that they would
  // there.
  void scaling() {
    constexpr int kCores = 64;
    if (!has_libtorch()) return;
    const std::vector<Trace> traces = traced_iterations(config_, weights_, kCores, 5);
    const auto show = [&](const std::string& name, const auto& figure, const char* unit) {
      Rounds rounds;
      for (const Trace& trace : traces) rounds.push_back(figure(trace));
      report(name, rounds, unit);
    };
    show("an iteration", [](const Trace& trace) { return 1000 * trace.work; }, "ms");
    show("serial", [](const Trace& trace) { return 100 * trace.serial / trace.work; }, "%");
    show("critical path", [](const Trace& trace) { return 100 * trace.span() / trace.work; }, "%");

    for (const int cores : {16, kCores}) {
      show(
          fmt::format("projected on {} cores, at least", cores),
          [&](const Trace& trace) { return trace.least_speedup(cores); }, "x");
      show(
          fmt::format("projected on {} cores, at most", cores),
          [&](const Trace& trace) { return trace.most_speedup(cores); }, "x");
    }
  }

  void solve() {
    if (first_solvable_ply(game_, kSmallGameEffort) > 0) {
      skip("the game is too large to solve again and again");
    } else {
      time("cold solve", cold_solves(game_));
    }
  }

  void move() {
    time(fmt::format("{} simulations", kDefaultSimulations),
         opening_moves(game_, bot_player(weights_, game_, {kDefaultSimulations})()));
  }

  void growth() {
    grow("environment games",
         [&](int scale) { return vector_env_steps(config_.games, scale * kEnvGames, 1); });
    grow("self-play batch",
         [&](int scale) { return batch_simulations(config_, weights_, scale * kGamesPerBatch); });
    grow("simulations", [&](int scale) {
      TrainConfig config = config_;
      config.self_play.search.simulations *= scale;
      return batch_simulations(config, weights_, kGamesPerBatch);
    });
    grow("replay", [&](int scale) {
      TrainConfig config = config_;
      config.replay_size *= scale;
      return replay_samples(config, weights_);
    });
    if (!has_libtorch()) return;
    grow("run length", [&](int scale) {
      // A miniature of a run, whose replay is soon full.
      TrainConfig config = config_;
      config.iterations = 10 * scale;
      config.games_per_iteration = config.batch_size = 64;
      config.replay_size = 1024;
      config.checkpoints = 1;
      config.time_limit = 0;
      return training_iterations(config);
    });
  }

 private:
  // With fewer games in an iteration, where one would outlast a round on so many threads.
  TrainConfig brief_config(int threads) const {
    TrainConfig config = config_;
    config.games_per_iteration =
        games_within(config_, weights_, threads * settings_.seconds / kRounds);
    return config;
  }

  Workload learning(const LearnerOptions& options) const {
    return learner_samples(config_, weights_, options, settings_.seconds / 2);
  }

  void report(const std::string& name, const Rounds& rounds, const std::string& unit) const {
    print_({part_, name, spread_of(rounds), unit});
  }

  void skip(const char* reason) const {
    fmt::print(stderr, "left out of `{}`: {}\n", part_, reason);
  }

  bool has_libtorch() const {
    try {
      check_learner(Device::kCpu);
      return true;
    } catch (const std::runtime_error& error) {
      skip(error.what());
      return false;
    }
  }

  // Each contender's rate, and then the first one's against each other's.
  void compare(const std::string& unit, Timer timer,
               const std::vector<Contender>& contenders) const {
    std::vector<Workload> workloads;
    for (const Contender& contender : contenders) {
      workloads.emplace_back(std::ref(contender.workload));
    }
    const std::vector<Rounds> rates = race(workloads, settings_.seconds, timer);
    for (std::size_t i = 0; i < rates.size(); ++i) report(contenders[i].name, rates[i], unit);
    for (std::size_t i = 1; i < rates.size(); ++i) {
      report(contenders[0].name + " / " + contenders[i].name, quotients(rates[0], rates[i]), "x");
    }
  }

  void time(const std::string& name, const Workload& workload) const {
    const Rounds rates = race({&workload, 1}, settings_.seconds, Timer::kCpu)[0];
    report(name, quotients(Rounds(rates.size(), 1000), rates), "ms");
  }

  void grow(const std::string& size, const std::function<Workload(int scale)>& make) const {
    const int scale = settings_.scale;
    const std::vector<Rounds> rates =
        race(std::array{make(1), make(scale)}, settings_.seconds, Timer::kCpu);
    report(fmt::format("{} x{}: time for equal work", size, scale), quotients(rates[0], rates[1]),
           "x");
    for (const int factor : {1, scale}) {
      if (const auto bytes = peak_memory_of([&] { make(factor)(); })) {
        report(fmt::format("{} x{}: memory", size, factor), {*bytes / 1e6}, "MB");
      }
    }
  }

  std::string part_;
  const BenchmarkSettings& settings_;
  const TrainConfig& config_;
  const Weights& weights_;
  Game game_;
  const FigurePrinter& print_;
};

constexpr std::array<std::pair<const char*, void (PartRun::*)()>, 10> kParts = {{
    {"env", &PartRun::env},
    {"network", &PartRun::network},
    {"self-play", &PartRun::self_play},
    {"learner", &PartRun::learner},
    {"batching", &PartRun::batching},
    {"threads", &PartRun::threads},
    {"scaling", &PartRun::scaling},
    {"solve", &PartRun::solve},
    {"move", &PartRun::move},
    {"growth", &PartRun::growth},
}};

}  // namespace

std::vector<std::string> benchmark_parts() {
  std::vector<std::string> names;
  for (const auto& [name, measure] : kParts) names.emplace_back(name);
  return names;
}

void run_benchmark(std::span<const std::string> parts, const BenchmarkSettings& settings,
                   const FigurePrinter& print) {
  const std::vector<std::string> known = benchmark_parts();
  for (const std::string& part : parts) {
    if (std::ranges::count(known, part) > 0) continue;
    throw InputError(fmt::format("{} is no part of the benchmark; they are {}", in_quotes(part),
                                 fmt::join(known, ", ")));
  }
  check_can_play(settings.weights, settings.config.games.home());
  for (const auto& [name, measure] : kParts) {
    if (parts.empty() ? measure != &PartRun::growth : std::ranges::count(parts, name) > 0) {
      (PartRun(name, settings, print).*measure)();
    }
  }
}

}  // namespace boxilies
