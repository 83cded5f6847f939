#include "train/learner/torch_evaluator.h"

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <mutex>
#include <utility>

namespace boxilies {
namespace {

// One for each of the two batches in flight, so they wait neither for each other nor for the
// learner. There are no more, since cuBLAS keeps a workspace for every stream.
std::optional<c10::Stream> next_stream(at::Device device) {
  if (device.is_cpu()) return std::nullopt;
  static std::mutex mutex;
  static std::map<int, std::vector<c10::Stream>> streams_of;
  const std::scoped_lock lock(mutex);
  std::vector<c10::Stream>& streams = streams_of[device.index()];
  while (streams.size() < 2) {
    streams.push_back(c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device));
  }
  std::swap(streams[0], streams[1]);
  return streams[0];
}

class TorchEvaluator final : public BatchEvaluator {
 public:
  TorchEvaluator(Tensors parameters, Game game, const NetworkShape& shape, const Game& own_game)
      : parameters_(std::move(parameters)),
        device_(parameters_.begin()->second.device()),
        stream_(next_stream(device_)),
        game_(std::move(game)),
        architecture_(architecture_of(shape)),
        model_(make_model(own_game, shape, parameters_.begin()->second.scalar_type())),
        upload_(device_) {}

  void set_parts(int parts) override { model_->set_parts(parts); }
  void encode(int part, std::span<const Query> queries) override {
    model_->encode(part, game_, queries);
  }
  void pack(const ForEachTask& for_each) override {
    upload_ = Upload(device_);
    naming_failure([&] { model_->pack(upload_, for_each); }, kKeys);
  }

  void run() override {
    const OnOneThread settings;
    const c10::OptionalStreamGuard stream(stream_);
    naming_failure(
        [&] {
          upload_.send();
          inferred_ = to_host(model_->infer(parameters_, upload_).to(at::kFloat));
        },
        kKeys);
  }

  void decode(int part, std::span<Query> queries) override {
    model_->decode(part, game_, inferred_.data_ptr<float>(), queries);
  }
  std::uint64_t cache_key(const Query& query) const override {
    return architecture_.cache_key(*query.game, *query.state);
  }

 private:
  static constexpr const char* kKeys = "games_per_iteration";

  Tensors parameters_;
  at::Device device_;
  std::optional<c10::Stream> stream_;
  Game game_;
  const Architecture& architecture_;
  std::unique_ptr<Model> model_;
  Upload upload_;
  at::Tensor inferred_;
};

}  // namespace

std::unique_ptr<BatchEvaluator> make_torch_evaluator(const Weights& weights, const Game& game,
                                                     Device device) {
  check_can_play(weights, game);
  const at::Device place = torch_device(device);
  Tensors parameters = to_tensors(weights.arrays);
  for (auto& entry : parameters) {
    if (place.is_cpu()) break;
    at::Tensor& tensor = entry.second;
    tensor = naming_failure([&] { return tensor.to(kDeviceEvaluationType).to(place); }, "width");
  }
  return evaluator_with(std::move(parameters), game, weights.shape, Game(weights.game));
}

std::unique_ptr<BatchEvaluator> evaluator_with(Tensors parameters, const Game& game,
                                               const NetworkShape& shape, const Game& own_game) {
  return std::make_unique<TorchEvaluator>(std::move(parameters), game, shape, own_game);
}

}  // namespace boxilies
