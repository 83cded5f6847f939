#include "train/cluster/cluster_games.h"

#include <array>
#include <deque>
#include <stdexcept>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/network/architecture.h"
#include "train/cluster/child_process.h"
#include "train/config/config_file.h"

namespace boxilies {
namespace {

// The first byte of a message from the driver.
enum class Reply : char { kGames = 'g', kNotice = 'n', kBadInput = 'i', kFailure = 'f' };

constexpr const char* kHowToGoOn = ". The run can be resumed, with or without a cluster";

class ClusterGames final : public GameSource {
 public:
  ClusterGames(const TrainConfig& config, Cluster cluster)
      : config_(config),
        cluster_(std::move(cluster)),
        driver_({cluster_.python, "-P", "-m", "boxilies._ray_driver", cluster_.address,
                 BOXILIES_VERSION, std::to_string(kGamesPerBatch)}) {
    if (config.evaluator != EvaluatorKind::kKernel) {
      cluster_.notice("Ray workers load no LibTorch, so they play with `evaluator: kernel`");
    }
  }

  std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games,
                                   const Learner* /*newest*/) override {
    TensorFile file = to_tensor_file(weights);
    file.metadata["config"] = config_to_yaml(config_);
    file.metadata["seed"] = std::to_string(games.seed);
    const std::array<std::int64_t, 2> range = {games.first, games.count};
    driver_.send(std::string(reinterpret_cast<const char*>(range.data()), sizeof range) +
                 serialize(file));
    return std::make_unique<Order>(*this, games);
  }

 private:
  class Order final : public GameOrder {
   public:
    Order(const ClusterGames& source, GameRange games) : source_(source), games_(games) {}

    PlayedOrder collect(const CancelCheck& check_cancelled, const ForEachTask& for_each) override {
      return source_.collect(games_, check_cancelled, for_each);
    }

   private:
    const ClusterGames& source_;
    GameRange games_;
  };

  PlayedOrder collect(GameRange games, const CancelCheck& check_cancelled,
                      const ForEachTask& for_each) const {
    std::deque<std::string> answers;
    std::vector<TensorFile> files;  // They point into those.
    const std::int64_t end = games.first + games.count;
    for (std::int64_t next = games.first; next < end;) {
      const TensorFile& file =
          files.emplace_back(parse_tensor_file(answers.emplace_back(next_answer(check_cancelled))));
      // Each answer must begin where the last one ended, so no game is lost or counted twice.
      next = file.whole_number("first", next, next) + file.whole_number("count", 1, end - next);
    }
    // Each sample is checked, which would take one thread longer than many take to learn them.
    std::vector<PlayedGames> played(files.size(), {Samples(config_.games)});
    for_each(static_cast<int>(files.size()), [&](int file, int /*thread*/) {
      played[file] = {Samples::read(files[file], "", config_.games),
                      files[file].whole_number("simulations", 0, INT64_MAX)};
    });
    PlayedOrder all;
    for (PlayedGames& part : played) all.add(std::move(part));
    return all;
  }

  std::string next_answer(const CancelCheck& check_cancelled) const {
    while (const std::optional<std::string> message = driver_.receive(check_cancelled)) {
      std::string body = message->substr(1);
      switch (static_cast<Reply>(message->front())) {
        case Reply::kGames:
          return body;
        case Reply::kNotice:
          cluster_.notice(body);
          break;
        case Reply::kBadInput:
          throw InputError(body + kHowToGoOn);
        case Reply::kFailure:
          throw std::runtime_error(body + kHowToGoOn);
      }
    }
    throw std::runtime_error("the connection to the Ray cluster at '" + cluster_.address +
                             "' ended" + kHowToGoOn);
  }

  TrainConfig config_;
  Cluster cluster_;
  ChildProcess driver_;
};

}  // namespace

std::function<std::unique_ptr<GameSource>(const TrainConfig&)> cluster_games(Cluster cluster) {
  return [cluster = std::move(cluster)](const TrainConfig& config) {
    return std::make_unique<ClusterGames>(config, cluster);
  };
}

// The cache of values lasts for as long as the order does.
void ClusterWorker::take(std::string_view order) {
  if (order == order_) return;
  const TensorFile file = parse_tensor_file(order);
  if (file.text("config") != config_text_) {
    const Node document = parse_document(file.text("config"), "the run's config");
    const TrainConfig config = read_config({&document, 1});
    self_play_.emplace(config.games, config.self_play);
    config_text_ = file.text("config");
  }
  seed_ = std::stoull(file.text("seed"));
  const Weights weights = read_weights(file);
  evaluator_ = cached_evaluators(weights, Game(weights.game))();
  order_ = order;
}

std::string ClusterWorker::play(std::string_view order, std::int64_t first, int count) {
  take(order);
  const PlayedGames played = self_play_->play({seed_, first, count}, *evaluator_);
  TensorFile file;
  file.metadata = {{"first", std::to_string(first)},
                   {"count", std::to_string(count)},
                   {"simulations", std::to_string(played.simulations)}};
  played.samples.add_to(file, "");
  return serialize(file);
}

}  // namespace boxilies
