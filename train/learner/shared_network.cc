#include "train/learner/shared_network.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <climits>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "train/learner/model.h"

namespace boxilies {
namespace {

// Each thread encodes its own positions and decodes its own answers. In between, the first thread
// that finds room in flight runs the network for all who are waiting.
class Batcher {
 public:
  Batcher(const Weights& weights, at::Device device, int batches_in_flight)
      : device_(device),
        parameters_(to_tensors(weights.arrays, device)),
        room_(batches_in_flight) {}

  void infer(Model& model, std::int64_t positions) {
    Request own{&model};
    std::unique_lock lock(mutex_);
    positions_ += positions;
    waiting_.push_back(&own);
    changed_.wait(lock, [&] { return own.is_answered || (!own.is_taken && room_ > 0); });
    if (!own.is_answered) lead(own, lock);
    if (own.error) std::rethrow_exception(own.error);
  }

  double mean_batch() {
    const std::scoped_lock lock(mutex_);
    return static_cast<double>(positions_) / static_cast<double>(batches_);
  }

 private:
  struct Request {
    Model* model;
    bool is_taken = false;
    bool is_answered = false;
    std::exception_ptr error;
  };

  void lead(const Request& own, std::unique_lock<std::mutex>& lock) {
    const std::vector<Request*> taken = std::exchange(waiting_, {});
    std::vector<Model*> others;
    for (Request* const request : taken) {
      request->is_taken = true;
      if (request != &own) others.push_back(request->model);
    }
    --room_;
    ++batches_;
    lock.unlock();
    std::exception_ptr error;
    try {
      naming_memory([&] { run(*own.model, others); }, "games_per_iteration or threads");
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    ++room_;
    for (Request* const request : taken) {
      request->is_answered = true;
      request->error = error;
    }
    changed_.notify_all();
  }

  void run(Model& model, std::span<Model* const> others) const {
    if (device_.is_cpu()) {
      model.infer(parameters_, others);
      return;
    }
    // On a stream of its own, it waits neither for the other batch nor for the learner.
    const c10::StreamGuard stream(
        c10::impl::VirtualGuardImpl(device_.type())
            .getStreamFromGlobalPool(parameters_.begin()->second.device()));
    model.infer(parameters_, others);
  }

  at::Device device_;
  Tensors parameters_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Request*> waiting_;
  int room_;
  std::int64_t positions_ = 0;
  std::int64_t batches_ = 0;
};

class BatchingEvaluator final : public Evaluator {
 public:
  BatchingEvaluator(std::shared_ptr<Batcher> batcher, std::unique_ptr<Model> model, Game game)
      : batcher_(std::move(batcher)), model_(std::move(model)), game_(std::move(game)) {}

  void evaluate(std::span<Query> batch) override {
    if (batch.empty()) return;
    const OnOneThread settings;
    model_->encode(game_, batch);
    batcher_->infer(*model_, std::ssize(batch));
    model_->decode(game_, batch);
  }

 private:
  std::shared_ptr<Batcher> batcher_;
  std::unique_ptr<Model> model_;
  Game game_;
};

}  // namespace

SharedNetwork share_network(const Weights& weights, const Game& game,
                            const NetworkOptions& options) {
  check_can_play(weights, game);
  const at::Device device = torch_device(options.device);
  const auto batcher = naming_memory(
      [&] {
        return std::make_shared<Batcher>(
            weights, device,
            options.batches_in_flight.value_or(device.is_cpu() ? INT_MAX : kBatchesInFlight));
      },
      "width");
  return {[batcher, game, own_game = Game(weights.game), shape = weights.shape] {
            return std::make_unique<BatchingEvaluator>(
                batcher, make_model(own_game, shape, at::kFloat), game);
          },
          [batcher] { return batcher->mean_batch(); }};
}

}  // namespace boxilies
