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

using Path = std::optional<std::string>;
// The config, the settings as JSON, out and init.
using RunArguments = std::tuple<Path, std::string, Path, Path>;

TrainRequest request_of(const RunArguments& arguments) {
  const auto& [config, settings, out, init] = arguments;
  return {.config = config,
          .overrides = {parse_document(settings, "the settings")},
          .out = out,
          .init = init};
}

// Its ModelTrainer, its device, whether the optimizer is the caller's, that one's learning rate if
// no keyword overrides it, and whether the caller looks at the model after each row.
using ModelArguments = std::tuple<py::object, std::string, bool, std::optional<float>, bool>;

// `terminal` is the descriptor that `write` writes to, if it has one.
py::bytes run_training(const RunArguments& arguments, bool resume, std::optional<int> from,
                       const std::optional<std::string>& ray_address, const std::string& python,
                       const std::optional<ModelArguments>& model, const py::object& on_row,
                       const py::object& on_notice, const py::object& write, int terminal) {
  TrainRequest request = request_of(arguments);
  request.resume = resume;
  request.from = from;
  Interruption interruption;
  Progress progress({interruption.calling(write), columns_of_terminal(terminal)});
  TrainObserver observer{.notice =
                             [&](const std::string& text) {
                               progress.clear_bar();
                               interruption.calling(on_notice)(text);
                             },
                         .started = std::bind_front(&Progress::start, &progress),
                         .progress =
                             [&](const MetricsRow& row) {
                               progress.show(row);
                               interruption.calling(on_row)(to_json(row));
                             },
                         .check_cancelled = [&] { interruption.check(); }};
  if (ray_address) {
    request.make_game_source = cluster_games({*ray_address, python, observer.notice});
  }
  py::object trainer;
  if (model) {
    ModelSettings own;
    std::tie(trainer, own.device, own.has_optimizer, own.learning_rate, observer.is_in_step) =
        *model;
    request.backend = trainer_backend(trainer, own, interruption.model_guard());
    observer.started = [&](const auto& folder, const TrainConfig& config, const Totals& totals) {
      progress.start(folder, config, totals);
      const WithGil gil;
      call(trainer.attr("use_threads"), config.threads);
    };
  }
  return interruption.run([&] {
    const auto clear = [](Progress* shown) { shown->clear_bar(); };
    const std::unique_ptr<Progress, decltype(clear)> cleared(&progress);
    const TrainResult result = train(request, observer);
    // The model and its optimizer may be ahead of what was saved.
    if (model) {
      request.backend->learner(result.learner, {.weight_decay = result.config.weight_decay,
                                                .games = result.config.games});
    }
    return result.folder.string();
  });
}

py::bytes sweep_settings(const RunArguments& arguments,
                         const std::vector<std::pair<std::string, Words>>& vary, int seeds,
                         const py::object& on_notice, const py::object& on_progress) {
  SweepRequest request = {.shared = request_of(arguments), .seeds = seeds};
  for (const auto& [key, values] : vary) request.variations.push_back({key, values});
  Interruption interruption;
  const SweepObserver observer = {interruption.calling(on_notice),
                                  interruption.calling(on_progress), [&] { interruption.check(); }};
  return json_of(interruption.run([&] { return run_sweep(request, observer); }))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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
  module.def("train", run_training);
  module.def("sweep", sweep_settings);
  py::class_<ClusterWorker>(module, "ClusterWorker").def(py::init()).def("play", play_order);
}

}  // namespace boxilies::python
