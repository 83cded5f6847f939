#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "train/self_play/game_source.h"

// Self-play on a Ray cluster. The run hands each order to a driver, python/boxilies/_ray/driver.py,
// which shares it out among actors that each hold a ClusterWorker.
namespace boxilies {

struct Cluster {
  std::string address;
  std::string python;  // An interpreter that has the packages boxilies and ray.
  // Hears of a lost worker and the like, on the thread that collects.
  std::function<void(const std::string&)> notice;
};

// For TrainRequest. Collecting throws InputError if Ray, the address or a worker's package won't
// do.
GameSourceMaker cluster_games(Cluster cluster);

class ClusterWorker {
 public:
  // From Backend::code().
  using ModelLoader = std::function<std::shared_ptr<const Backend>(std::string_view code)>;
  explicit ClusterWorker(ModelLoader load_model) : load_model_(std::move(load_model)) {}

  // Plays some of the games of an order, on the caller's thread. The result is for the run to read.
  std::string play(std::string_view order, std::int64_t first, int count);

 private:
  void take(std::string_view order);

  ModelLoader load_model_;
  std::string order_;
  std::string config_text_;
  TrainConfig config_;
  std::shared_ptr<const Backend> backend_;
  Lineup lineup_;
  std::optional<SelfPlay> self_play_;
  std::uint64_t seed_ = 0;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace boxilies
