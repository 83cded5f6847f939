#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

#include <utility>

#include "env/game/symmetry.h"
#include "train/learner/stacks.h"
#include "train/learner/torch_evaluator.h"
#include "train/learner/torch_learner.h"

namespace boxilies {
namespace {

// Tensor cores need each array to start at such a multiple.
constexpr std::int64_t kArrayAlignment = 64;
constexpr std::int64_t kLosses = 3;

// The threads only encode the shards. apply() sends them as one batch and queues the whole step, so
// the host encodes the next while the device works. Only end_steps() waits.
class DeviceLearner final : public Learner {
 public:
  DeviceLearner(const LearnerState& state, const LearnerOptions& options)
      : game_(state.weights.game),
        shape_(state.weights.shape),
        layout_(layout_of(state.weights)),
        device_(torch_device(options.device)),
        type_(product_type(options.device, options.precision)),
        weight_decay_(options.weight_decay),
        symmetry_count_(static_cast<int>(symmetries_of(game_).size())),
        steps_(state.steps),
        model_(make_model(game_, shape_, type_, options.value_weight)),
        stacks_(layout_) {
    const at::Tensor host = at::zeros({stacks_.size() + kLosses}, at::kFloat);
    const Stacks::Views views = stacks_.views_of(host);
    const Tensors optimiser = state_of(make_optimiser(layout_, state.optimiser));
    for (const auto& [name, tensor] : state_of(views.optimiser)) tensor.copy_(optimiser.at(name));
    for (const auto& [name, tensor] : to_tensors(state.weights.arrays)) {
      views.parameters.at(name).copy_(tensor);
    }
    flat_ = host.to(device_);
    views_ = stacks_.views_of(flat_);
    list_places();
  }

  Sharding sharding() const override { return model_->sharding(true); }
  void start_batch(int size, int shards) override {
    share_ = 1 / static_cast<float>(size);
    model_->set_parts(shards);
  }

  Losses take_gradient(int shard, std::span<const Sample> samples, Random& random,
                       int /*thread*/) override {
    const std::vector<int> symmetries = draw_symmetries(samples.size(), symmetry_count_, random);
    model_->encode(shard, {samples, symmetries, share_});
    return {};
  }

  void apply(float learning_rate, const ForEachTask& for_each) override {
    ++steps_;
    naming_failure([&] { update(gradient_of_batch(for_each), learning_rate); }, "batch_size");
  }

  LearnerState state() const override { return state_in(download()); }

  LearnerState end_steps(Losses& sum) override {
    // The download waits for these too, so another stream may use them.
    newest_ = naming_failure([&] { return parameters_in(kDeviceEvaluationType); }, "width");
    const at::Tensor host = download();
    sum.add(losses_of(losses_in(host), 1), 1);
    losses_in(flat_).zero_();
    return state_in(host);
  }

  std::unique_ptr<BatchEvaluator> batch_evaluator(const Game& game) const override {
    return newest_.empty() ? nullptr : evaluator_with(newest_, game, shape_, game_);
  }

 private:
  // A model wants each array in one piece, and the optimiser wants them stacked.
  void list_places() {
    const Tensors places = stacks_.views_of(at::arange(stacks_.size(), at::kLong)).parameters;
    std::vector<at::Tensor> pieces;
    std::int64_t gradients = 1;  // The padding takes the zero before them.
    const at::Tensor sources = at::zeros({stacks_.parameters_size()}, at::kLong);
    for (const auto& [name, place] : places) {
      const std::int64_t size = place.numel();
      pieces.push_back(place.flatten());
      sources.index_copy_(0, pieces.back(), at::arange(gradients, gradients + size, at::kLong));
      gradients += size;
      pieces.push_back(at::zeros({room_for(size) - size}, at::kLong));
    }
    places_of_parameters_ = at::cat(pieces).to(device_);
    places_of_gradients_ = sources.to(device_);
    zero_ = at::zeros({1}, type_).to(device_);
  }

  static std::int64_t room_for(std::int64_t size) {
    return (size / kArrayAlignment + 1) * kArrayAlignment;
  }
  at::Tensor losses_in(const at::Tensor& flat) const {
    return flat.narrow(0, stacks_.size(), kLosses);
  }

  Tensors parameters_in(at::ScalarType type) const {
    const at::Tensor all = flat_.index_select(0, places_of_parameters_).to(type);
    Tensors parameters;
    for (std::int64_t first = 0; const auto& [name, array] : layout_) {
      parameters[name] = all.narrow(0, first, array.size()).view(array.shape);
      first += room_for(array.size());
    }
    return parameters;
  }

  // As the parameters are stacked.
  at::Tensor gradient_of_batch(const ForEachTask& for_each) {
    Upload upload(device_);
    model_->pack(upload, for_each);
    upload.send();
    Tensors gradients;
    losses_in(flat_).add_(model_->differentiate(parameters_in(type_), upload, share_, gradients),
                          share_);
    std::vector<at::Tensor> pieces = {zero_};
    for (const auto& [name, gradient] : gradients) pieces.push_back(gradient.flatten());
    return at::cat(pieces).to(at::kFloat).index_select(0, places_of_gradients_);
  }

  void update(const at::Tensor& gradient, float learning_rate) const {
    for (const auto& [parameters, soap] : views_.stacks) {
      const at::Tensor own = gradient.narrow(0, parameters.storage_offset(), parameters.numel());
      soap.step(parameters, own.view_as(parameters), learning_rate, weight_decay_, steps_);
    }
    for (const auto& [name, soap] : views_.optimiser) soap.renew_eigenbases(steps_);
  }

  at::Tensor download() const {
    return naming_failure([&] { return to_host(flat_); }, "batch_size");
  }
  LearnerState state_in(const at::Tensor& host) const {
    const OnOneThread settings;
    const Stacks::Views views = stacks_.views_of(host);
    return {{game_.spec(), shape_, to_arrays(views.parameters)},
            to_arrays(state_of(views.optimiser)),
            steps_};
  }

  Game game_;
  NetworkShape shape_;
  Layout layout_;
  at::Device device_;
  at::ScalarType type_;
  float weight_decay_;
  int symmetry_count_;
  std::int64_t steps_;
  std::unique_ptr<Model> model_;
  float share_ = 1;

  Stacks stacks_;
  at::Tensor flat_;  // The stacks, and then the sums of the losses since end_steps().
  Stacks::Views views_;
  at::Tensor places_of_parameters_;
  at::Tensor places_of_gradients_;
  at::Tensor zero_;
  Tensors newest_;  // For evaluators.
};

}  // namespace

std::unique_ptr<Learner> make_device_learner(const LearnerState& state,
                                             const LearnerOptions& options) {
  return naming_failure([&] { return std::make_unique<DeviceLearner>(state, options); }, "width");
}

}  // namespace boxilies
