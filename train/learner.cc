#include "train/learner.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "train/plugin_file.h"

namespace boxilies {
namespace {

// The plug-in lies beside the program, or beside the Python module, that holds this code.
PluginFile own_plugin_file() {
  Dl_info holder{};
  ::dladdr(reinterpret_cast<void*>(&check_learner), &holder);
  std::filesystem::path binary = holder.dli_fname != nullptr ? holder.dli_fname : "";
  // For a program, the name above is only what it was called by.
  if (binary.extension() != ".so") binary = "/proc/self/exe";
  const char* const torch = std::getenv("BOXILIES_TORCH");
  return plugin_file(std::filesystem::canonical(binary).parent_path(),
                     torch != nullptr ? torch : "");
}

const LearnerPlugin& plugin() {
  static const LearnerPlugin* const loaded = [] {
    const auto [learner, libtorch] = own_plugin_file();
    const bool is_ready =
        libtorch.empty() || ::dlopen(libtorch.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr;
    void* const library = is_ready ? ::dlopen(learner.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
    void* const table = library != nullptr ? ::dlsym(library, "boxilies_learner_plugin") : nullptr;
    if (table == nullptr) {
      throw std::runtime_error(std::string("LibTorch can't be loaded: ") + ::dlerror());
    }
    return static_cast<const LearnerPlugin*>(table);
  }();
  return *loaded;
}

}  // namespace

Losses Learner::step(const Replay& replay, std::span<const DrawnShard> shards, float learning_rate,
                     const ForEachTask& for_each) {
  int batch_size = 0;
  for (const DrawnShard& shard : shards) batch_size += static_cast<int>(shard.samples.size());
  start_batch(batch_size, static_cast<int>(shards.size()));
  std::vector<Losses> parts(shards.size());
  const int count = static_cast<int>(shards.size());
  const int each = shards_per_task();
  for_each((count + each - 1) / each, [&](int task, int thread) {
    std::vector<Sample> samples;
    for (int shard = task * each; shard < std::min(count, (task + 1) * each); ++shard) {
      samples.clear();
      for (const int index : shards[shard].samples) samples.push_back(replay[index]);
      Random random = shards[shard].random;
      parts[shard] = take_gradient(shard, samples, random, thread);
    }
  });
  apply(learning_rate, for_each);
  Losses losses;
  for (const Losses& part : parts) losses.add(part, 1);
  return losses;
}

std::unique_ptr<Learner> make_learner(const LearnerState& state, const LearnerOptions& options) {
  return plugin().learner(state, options);
}

std::unique_ptr<BatchEvaluator> libtorch_evaluator(const Weights& weights, const Game& game,
                                                   Device device) {
  return plugin().evaluator(weights, game, device);
}

void check_learner(Device device) {
  own_plugin_file();
  if (is_gpu(device)) plugin().check(device);
}

}  // namespace boxilies
