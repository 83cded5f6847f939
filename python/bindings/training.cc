#include "python/bindings/bindings.h"
#include "train/cluster/cluster_games.h"
#include "train/train.h"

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
      if (!cancelled_.exchange(true)) error_ = std::current_exception();
    }
  }

  template <typename Argument>
  void call(const py::object& callback, const std::string& text) {
    const py::gil_scoped_acquire gil;
    guard([&] { callback(Argument(text)); });
  }

  void check() {
    guard(check_interrupt);
    if (cancelled_) throw Cancelled();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> cancelled_;
  std::exception_ptr error_;
};

py::bytes run_training(const std::optional<std::string>& config, const std::string& settings,
                       const std::optional<std::string>& out, bool resume, std::optional<int> from,
                       const std::optional<std::string>& init,
                       const std::optional<std::string>& ray_address, const std::string& python,
                       const py::object& on_row, const py::object& on_notice) {
  TrainRequest request{.config = config,
                       .overrides = {parse_document(settings, "the settings")},
                       .out = out,
                       .resume = resume,
                       .from = from,
                       .init = init};
  Interruption interruption;
  const TrainObserver observer{
      .notice = [&](const std::string& text) { interruption.call<py::bytes>(on_notice, text); },
      .progress = [&](const MetricsRow& row) { interruption.call<py::str>(on_row, to_json(row)); },
      .check_cancelled = [&] { interruption.check(); }};
  if (ray_address) {
    request.make_game_source = cluster_games({*ray_address, python, observer.notice});
  }
  const TrainResult result = without_gil([&] { return train(request, observer); });
  interruption.rethrow();
  return result.folder.string();
}

py::bytes play_order(ClusterWorker& worker, const py::bytes& order, std::int64_t first, int count) {
  const std::string_view bytes(order);
  return without_gil([&] { return worker.play(bytes, first, count); });
}

}  // namespace

void bind_training(py::module_& module) {
  module.def("train", run_training);
  py::class_<ClusterWorker>(module, "ClusterWorker").def(py::init()).def("play", play_order);
}

}  // namespace boxilies::python
