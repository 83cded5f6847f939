#include <chrono>
#include <thread>

#include "python/bindings/bindings.h"
#include "train/cluster/cluster_games.h"
#include "train/train.h"

namespace boxilies::python {
namespace {

// Ctrl-C and an exception in a callback both stop the run, which saves before they are raised.
class Interruption {
 public:
  template <typename Call>
  void guard(const Call& call) {
    const py::gil_scoped_acquire gil;
    try {
      call();
    } catch (const py::error_already_set&) {
      if (!error_) error_ = std::current_exception();
      stopped_ = true;
    }
  }

  // Python sees signals only on the thread that called it.
  bool should_stop() {
    if (std::this_thread::get_id() == caller_ && Clock::now() >= next_check_) {
      next_check_ = Clock::now() + std::chrono::milliseconds(50);
      guard(check_interrupt);
    }
    return stopped_;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_check_;
  std::atomic<bool> stopped_;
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
      .notice =
          [&](const std::string& text) { interruption.guard([&] { on_notice(py::bytes(text)); }); },
      .progress = [&](const MetricsRow& row) { interruption.guard([&] { on_row(to_json(row)); }); },
      .should_stop = [&] { return interruption.should_stop(); }};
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
