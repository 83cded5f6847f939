#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "env/system/disk.h"
#include "tests/support/temporary_folder.h"
#include "train/config/config_file.h"
#include "train/report/history.h"
#include "train/train.h"

// The real loop, self-play and run folder around a learner that needs no LibTorch.
namespace boxilies {

// Its weights depend on all that a resume must bring back: the samples drawn, the learning rate,
// the random numbers, the count of steps and a momentum.
class ToyLearner final : public Learner {
 public:
  explicit ToyLearner(LearnerState state, float gain = 1) : state_(std::move(state)), gain_(gain) {
    state_.optimiser.insert({"momentum", {{1}, {0}}});
  }

  Sharding sharding() const override { return {INT_MAX}; }
  void start_batch(int /*size*/, int /*shards*/) override {}

  Losses take_gradient(int /*shard*/, std::span<const Sample> samples, Random& random,
                       int /*thread*/) override {
    random_ = random;
    for (const Sample& sample : samples) {
      momentum() +=
          0.01F * (static_cast<float>(sample.final_margin + sample.actions[0] % 3) - momentum());
    }
    return {.policy = momentum()};
  }

  void apply(float learning_rate, const ForEachTask& /*for_each*/) override {
    const auto rate = gain_ * learning_rate * static_cast<float>(1 + ++state_.steps % 3);
    for (float& weight : state_.weights.arrays.at("embedding").values) {
      weight += rate * momentum() * (random_.uniform() - 0.5F);
    }
  }
  LearnerState state() const override { return state_; }

 private:
  float& momentum() { return state_.optimiser.at("momentum").values[0]; }

  LearnerState state_;
  float gain_;

  Random random_;
};

class ToyBackend final : public KernelBackend {
 public:
  explicit ToyBackend(float gain = 1) : gain_(gain) {}

  std::unique_ptr<Learner> learner(const LearnerState& state,
                                   const LearnerOptions& /*options*/) const override {
    return std::make_unique<ToyLearner>(state, gain_);
  }

 private:
  float gain_;
};

// Twelve iterations with a milestone at every third, and a replay that fills after a few.
inline TrainRequest toy_run(const std::filesystem::path& out, const std::string& more = "") {
  return {.overrides = {parse_document("{game: {board: 2x2}, iterations: 12, checkpoints: 4, "
                                       "games_per_iteration: 16, simulations: 4, width: 16, "
                                       "layers: 1, batch_size: 16, replay_size: 150, threads: 2}",
                                       "toy"),
                        parse_document(more, "more")},
          .out = out,
          .backend = std::make_shared<ToyBackend>()};
}

inline TrainRequest toy_resume(const std::filesystem::path& out, const std::string& changes = "") {
  return {.overrides = {parse_document(changes, "changes")},
          .out = out,
          .resume = true,
          .backend = toy_run(out).backend};
}

// Stops the run as soon as it has reported that iteration.
inline TrainResult train_until(const TrainRequest& request, int iteration) {
  std::atomic<bool> stop = iteration == 0;
  return train(request,
               {.progress = [&](const auto& row) { stop = row.totals.iterations >= iteration; },
                .check_cancelled =
                    [&] {
                      if (stop) throw Cancelled();
                    }});
}

// Returns the notices, one a line.
inline std::string train_with_notices(const TrainRequest& request) {
  std::string notices;
  train(request, {.notice = [&](const std::string& text) { notices += text + "\n"; }});
  return notices;
}

inline std::string bytes_of(const std::filesystem::path& path) { return read_file(path, 1 << 24); }

inline std::map<std::string, std::string> files_in(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_directory()) continue;
    files[entry.path().lexically_relative(folder).string()] = bytes_of(entry.path());
  }
  return files;
}

inline std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : files_in(folder)) names.push_back(name);
  return names;
}

// What two runs of the same settings must share: the bot, and the metrics without their timings.
struct Outcome {
  std::uint32_t bot_checksum;
  History rows;

  bool operator==(const Outcome&) const = default;
};

inline Outcome outcome_of(const std::filesystem::path& run) {
  Outcome outcome{checksum(bytes_of(run / "bot.safetensors"))};
  for_each_row(run / "metrics.jsonl", [&](HistoryRow row) {
    std::erase_if(
        row, [](const auto& entry) { return entry.first.find("second") != std::string::npos; });
    outcome.rows.push_back(row);
  });
  return outcome;
}

inline const Outcome& uninterrupted() {
  static const Outcome outcome = [] {
    const TemporaryFolder folder;
    return outcome_of(train(toy_run(folder / "run")).folder);
  }();
  return outcome;
}

}  // namespace boxilies
