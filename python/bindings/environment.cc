#include <fmt/format.h>

#include "env/system/memory.h"
#include "env/vector/vector_env.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

// Each thread makes its own player when it first needs one.
Opponent as_opponent(const PlayerFactory& make, int threads) {
  const auto players = std::make_shared<std::vector<std::unique_ptr<Player>>>(threads);
  return [make, players](std::span<const Line> lines, std::span<const std::uint64_t> seeds,
                         int thread) {
    std::unique_ptr<Player>& player = (*players)[thread];
    if (!player) player = make();
    std::vector<Move> moves;
    for (const Choice& choice : player->choose(lines, seeds)) moves.push_back(choice.move);
    return moves;
  };
}

// None gives an empty span.
template <typename T>
std::span<T> checked_span(py::handle object, std::size_t size) {
  if (object.is_none()) return {};
  auto array = object.cast<py::array>();
  if (std::cmp_not_equal(array.nbytes(), size * sizeof(T)) ||
      (array.flags() & py::array::c_style) == 0) {
    throw InputError("an array has the wrong size or layout for this environment");
  }
  if constexpr (std::is_const_v<T>) {
    return {static_cast<T*>(array.data()), size};
  } else {
    return {static_cast<T*>(array.mutable_data()), size};
  }
}

class Environment {
 public:
  Environment(const GamesArgument& games, int size, int threads, int autoreset, int reward,
              int illegal_action, int seat, bool packed, int random_openings, int max_steps,
              bool keeps_moves, const PlayerHandle* opponent)
      : size_(size),
        threads_(threads),
        env_(games_of(games), size,
             {.threads = threads,
              .autoreset = static_cast<Autoreset>(autoreset),
              .reward = static_cast<Reward>(reward),
              .illegal_action = static_cast<IllegalAction>(illegal_action),
              .opponent = opponent != nullptr ? as_opponent(opponent->make, threads) : nullptr,
              .seat = static_cast<Seat>(seat),
              .packs_observations = packed,
              .random_openings = random_openings,
              .max_steps = max_steps,
              .keeps_moves = keeps_moves,
              .check_cancelled = check_interrupt}) {}

  // Returns the numbers of all that it still has a use for.
  std::vector<int> set_opponents(const std::map<int, const PlayerHandle*>& players,
                                 const std::vector<double>& weights) {
    std::map<int, Opponent> pool;
    for (const auto& [number, player] : players) pool[number] = as_opponent(player->make, threads_);
    const ExclusiveWork work(busy_);
    env_.set_opponents(pool, weights);
    return env_.opponent_numbers();
  }

  void set_games(const Games& games) {
    const ExclusiveWork work(busy_);
    env_.set_games(games);
  }

  void describe(const py::array& games, const py::array& opponents) {
    const std::span numbers = checked_span<Games::Number>(games, size_);
    const std::span players = checked_span<std::int32_t>(opponents, size_);
    const ExclusiveWork work(busy_);
    env_.describe(numbers, players);
  }

  // A game without a seed keeps its random numbers.
  void seed(const std::vector<std::optional<std::uint64_t>>& seeds) {
    const ExclusiveWork work(busy_);
    for (int index = 0; index < env_.size(); ++index) {
      if (const auto seed = seeds.at(index)) env_.seed(index, *seed);
    }
  }

  void reset(const py::array& chosen, const py::tuple& out) {
    fill(out, &VectorEnv::reset_chosen, checked_span<const std::uint8_t>(chosen, size_));
  }
  void reset_to(const std::vector<Position>& positions, const py::tuple& out) {
    fill(out, &VectorEnv::reset_to, unfinished_lines(env_.games(), positions));
  }
  void step(const py::array& actions, const py::tuple& out) {
    fill(out, &VectorEnv::step, checked_span<const std::int32_t>(actions, size_));
  }
  void observe(const py::tuple& out) { fill(out, &VectorEnv::observe); }

  void sample_actions(const py::array& out) {
    const std::span actions = checked_span<std::int32_t>(out, size_);
    const ExclusiveWork work(busy_);
    env_.sample_actions(actions);
  }

  std::vector<Position> states() {
    const ExclusiveWork work(busy_);
    std::vector<Position> positions;
    positions.reserve(size_);
    for (int index = 0; index < env_.size(); ++index) {
      const Line line = env_.line(index);
      positions.emplace_back(line, line.game);
    }
    return positions;
  }

  py::bytes save() {
    return [&] {
      const ExclusiveWork work(busy_);
      return env_.save();
    }();
  }

  void restore(const py::bytes& saved) {
    const std::string_view bytes(saved);
    const ExclusiveWork work(busy_);
    env_.restore(bytes);
  }

  bool is_ready() const { return env_.is_ready(); }

 private:
  template <typename Method, typename... Arguments>
  void fill(const py::tuple& out, Method method, const Arguments&... arguments) {
    const auto item = [&](int index) { return py::handle(PyTuple_GetItem(out.ptr(), index)); };
    if (out.size() != 7) throw InputError("there are seven buffers");
    const VectorEnv::Buffers buffers = {
        checked_span<std::int8_t>(item(0), size_ * env_.observation_bytes()),
        checked_span<std::uint8_t>(item(1), size_ * env_.frame().action_count()),
        checked_span<float>(item(2), size_),
        checked_span<std::uint8_t>(item(3), size_),
        checked_span<std::uint8_t>(item(4), size_),
        checked_span<std::int8_t>(item(5), size_ * env_.observation_bytes()),
        checked_span<std::uint8_t>(item(6), size_)};
    const ExclusiveWork work(busy_);
    (env_.*method)(arguments..., buffers);
  }

  std::size_t size_;
  int threads_;
  VectorEnv env_;
  std::atomic<bool> busy_;
};

}  // namespace

void bind_environment(py::module_& module) {
  module.attr("max_envs") = kMaxVectorEnvSize;
  module.attr("max_threads") = kMaxThreads;
  module.def("check_environment_room",
             [](const GamesArgument& games, int size, double other_bytes) {
               check_room(VectorEnv::bytes_for(games_of(games), size) + other_bytes,
                          fmt::format("a batch of {} games", size));
             });
  py::class_<Environment>(module, "Environment")
      .def(py::init<const GamesArgument&, int, int, int, int, int, int, bool, int, int, bool,
                    const PlayerHandle*>())
      .def("set_opponents", &Environment::set_opponents)
      .def("set_games", &Environment::set_games)
      .def("describe", &Environment::describe)
      .def("seed", &Environment::seed)
      .def("reset", &Environment::reset)
      .def("reset_to", &Environment::reset_to)
      .def("step", &Environment::step)
      .def("observe", &Environment::observe)
      .def("sample_actions", &Environment::sample_actions)
      .def("states", &Environment::states)
      .def("save", &Environment::save)
      .def("restore", &Environment::restore)
      .def("is_ready", &Environment::is_ready);
}

}  // namespace boxilies::python
