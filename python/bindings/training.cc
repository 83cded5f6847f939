#include <nlohmann/json.hpp>

#include "env/system/thread_pool.h"
#include "python/bindings/model.h"
#include "train/cluster/cluster_games.h"
#include "train/report/progress.h"
#include "train/sweep/sweep.h"

namespace boxilies::python {
namespace {

// Ctrl-C and an exception in a callback both cancel the run, which saves before they are raised.
class Interruption {
 public:
  template <typename Call>
  void guard(const Call& call) {
    try {
      call();
    } catch (const py::error_already_set&) {
      keep_error();
    }
  }

  // Any other exception of a model ends the run as it is, since its newest weights may be the
  // cause.
  CallGuard model_guard() {
    return [this](const std::function<void()>& call) {
      try {
        call();
      } catch (const py::error_already_set& error) {
        if (!error.matches(PyExc_KeyboardInterrupt)) throw;
        keep_error();
        throw Cancelled();
      }
    };
  }

  // The result refers to `callback`, which is given bytes.
  Notice calling(const py::object& callback) {
    return [this, &callback](const std::string& text) {
      const WithGil gil;
      guard([&] { call(callback, py::bytes(text)); });
    };
  }

  void check() {
    guard(check_interrupt);
    if (cancelled_) throw Cancelled();
  }

  // Returns what the work does, unless it was interrupted.
  template <typename Work>
  auto run(const Work& work) {
    try {
      auto result = without_gil(work);
      if (!error_) return result;
    } catch (const Cancelled&) {
      if (!error_) throw;
    }
    std::rethrow_exception(error_);
  }

 private:
  void keep_error() {
    if (!cancelled_.exchange(true)) error_ = std::current_exception();
  }

  std::atomic<bool> cancelled_;
  std::exception_ptr error_;
};

// A guest that runs Python. What it raises says who it is.
class GuardedPlayer final : public Player {
 public:
  GuardedPlayer(const PlayerFactory& make, std::string name, CallGuard guard)
      : player_(make()), name_(std::move(name)), guard_(std::move(guard)) {}

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> seeds) override {
    try {
      return player_->choose(lines, seeds);
    } catch (const py::error_already_set& error) {
      const WithGil gil;
      call(error.value().attr("add_note"), "in the player " + name_);
      guard_([] { throw; });
      throw;
    }
  }
  int largest_batch() const override { return player_->largest_batch(); }

 private:
  std::unique_ptr<Player> player_;
  std::string name_;
  CallGuard guard_;
};

// Each is a Weights, or a function from games to a Player.
GivenPlayers given_players(const py::dict& given, const CallGuard& guard) {
  GivenPlayers players;
  for (const auto& [key, value] : given) {
    const auto name = key.cast<std::string>();
    if (py::isinstance<Weights>(value)) {
      players[name].bot = value.cast<Weights>();
      continue;
    }
    players[name].make =
        [name, guard, make = share(py::reinterpret_borrow<py::object>(value))](const Games& games) {
          const WithGil gil;
          return factory_of<GuardedPlayer>(
              call(*make, argument_of(games)).cast<const PlayerHandle&>().make, name, guard);
        };
  }
  return players;
}

using Path = std::optional<std::string>;
// The config, the settings as JSON, out, init, and what goes with the names of guests.
using RunArguments = std::tuple<Path, std::string, Path,
                                std::optional<std::variant<std::string, Weights>>, py::dict>;

TrainRequest request_of(const RunArguments& arguments, const py::object& make_trainer,
                        const CallGuard& guard) {
  const auto& [config, settings, out, init, players] = arguments;
  TrainRequest request = {.config = config,
                          .overrides = {parse_document(settings, "the settings")},
                          .out = out,
                          .players = given_players(players, guard)};
  if (init) std::visit([&](const auto& bot) { request.init.emplace(bot); }, *init);
  if (!make_trainer.is_none()) request.make_backend = model_maker(make_trainer, guard);
  return request;
}

// `listener` is the package's Listener.
Response response_of(const py::object& listener, const MetricsRow& row,
                     Interruption& interruption) {
  const WithGil gil;
  Response response;
  interruption.guard([&] {
    py::dict players;
    std::tie(response.metrics, response.opponents, response.opponent_share, players) =
        call(listener.attr("respond"), py::bytes(to_json(row)))
            .cast<std::tuple<OwnMetrics, std::optional<Words>, std::optional<float>, py::dict>>();
    response.players = given_players(players, interruption.model_guard());
    call(listener.attr("check_stop"));
  });
  return response;
}

// `terminal` is the descriptor that `write` writes to, if it has one.
py::bytes run_training(const RunArguments& arguments, bool resume, std::optional<int> from,
                       const std::optional<std::string>& ray_address, const std::string& python,
                       const py::object& make_trainer, const py::object& on_start,
                       const py::object& listener, const py::object& on_notice,
                       const py::object& write, int terminal) {
  Interruption interruption;
  TrainRequest request = request_of(arguments, make_trainer, interruption.model_guard());
  request.resume = resume;
  request.from = from;
  Progress progress({interruption.calling(write), columns_of_terminal(terminal)});
  TrainObserver observer{
      .notice =
          [&](const std::string& text) {
            progress.clear_bar();
            interruption.calling(on_notice)(text);
          },
      .started =
          [&](const auto& folder, const TrainConfig& config, const Totals& totals) {
            progress.start(folder, config, totals);
            interruption.calling(on_start)(folder.string());
          },
      .progress = std::bind_front(&Progress::show, &progress),
      .check_cancelled = [&] { interruption.check(); }};
  if (!listener.is_none()) {
    observer.respond = [&](const MetricsRow& row) {
      return response_of(listener, row, interruption);
    };
  }
  if (ray_address) {
    request.make_game_source = cluster_games({*ray_address, python, observer.notice});
  }
  return interruption.run([&] {
    const auto clear = [](Progress* shown) { shown->clear_bar(); };
    const std::unique_ptr<Progress, decltype(clear)> cleared(&progress);
    const TrainResult result = train(request, observer);
    // The model and its optimizer may be ahead of what was saved.
    if (request.make_backend) {
      result.backend->learner(result.learner, {.weight_decay = result.config.weight_decay,
                                               .games = result.config.games});
    }
    return result.folder.string();
  });
}

// `models` are as `make_trainer`, by their values in `vary`.
py::bytes sweep_settings(const RunArguments& arguments,
                         const std::vector<std::pair<std::string, Words>>& vary, int seeds,
                         const py::object& make_trainer, const py::dict& models,
                         const py::object& on_notice, const py::object& on_progress) {
  Interruption interruption;
  SweepRequest request = {.shared = request_of(arguments, make_trainer, interruption.model_guard()),
                          .seeds = seeds};
  for (const auto& [key, values] : vary) request.variations.push_back({key, values});
  request.model_named = [&](const std::string& name) {
    const WithGil gil;
    return model_maker(models[name.c_str()], interruption.model_guard());
  };
  const SweepObserver observer = {interruption.calling(on_notice),
                                  interruption.calling(on_progress), [&] { interruption.check(); }};
  return json_of(interruption.run([&] { return run_sweep(request, observer); }))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::unique_ptr<ClusterWorker> make_worker() {
  return std::make_unique<ClusterWorker>([](std::string_view code) {
    const WithGil gil;
    return trainer_backend(call(helper("_models.trainer", "trainer_from_code"), py::bytes(code)));
  });
}

py::bytes play_order(ClusterWorker& worker, const py::bytes& order, std::int64_t first, int count) {
  const std::string_view bytes(order);
  return without_gil([&] { return worker.play(bytes, first, count); });
}

}  // namespace

void bind_training(py::module_& module) {
  module.attr("default_seeds") = kDefaultSeeds;
  module.attr("max_sweep_runs") = kMostSweepRuns;
  module.def("available_cores", available_cores);
  module.def("is_standard_metric", is_standard_metric);
  module.def("train", run_training);
  module.def("sweep", sweep_settings);
  py::class_<ClusterWorker>(module, "ClusterWorker")
      .def(py::init(&make_worker))
      .def("play", play_order);
}

}  // namespace boxilies::python
