#include "train/cluster/cluster_games.h"

#include <fmt/format.h>

#include <array>
#include <deque>
#include <stdexcept>
#include <utility>

#include "agents/io/bot_file.h"
#include "agents/network/architecture.h"
#include "train/cluster/child_process.h"
#include "train/config/config_file.h"
#include "train/self_play/batched_games.h"

namespace boxilies {
namespace {

// The first byte of a message from the driver.
enum class Reply : char { kGames = 'g', kNotice = 'n', kBadInput = 'i', kFailure = 'f' };

constexpr const char* kHowToGoOn = ". The run can be resumed, with or without a cluster";

// Files within an order.
std::string part_name(const std::string& name) { return std::string(kTrainingPrefix) + name; }
void add_part(TensorFile& file, const std::string& name, std::string_view bytes) {
  file.tensors[part_name(name)] = {"U8", {std::ssize(bytes)}, bytes};
}

std::vector<Record> records_in(const TensorFile& answer) {
  const std::vector<std::uint32_t> counts = answer.values<std::uint32_t>("records");
  std::vector<Record> records;
  for (std::size_t i = 0; i + 2 < counts.size(); i += 3) {
    records.push_back({static_cast<int>(counts[i]), static_cast<int>(counts[i + 1]),
                       static_cast<int>(counts[i + 2])});
  }
  return records;
}

class ClusterGames final : public GameSource {
 public:
  ClusterGames(const TrainConfig& config, const Backend& backend, Cluster cluster)
      : config_(config),
        code_(backend.code()),
        cluster_(std::move(cluster)),
        driver_({cluster_.python, "-P", "-m", "boxilies._ray.driver", cluster_.address,
                 BOXILIES_VERSION,
                 std::to_string(code_.empty() ? kGamesPerBatch : kGamesPerCallOfCode)}) {
    if (config.evaluator != EvaluatorKind::kKernel) {
      cluster_.notice("Ray workers load no LibTorch, so they play with `evaluator: kernel`");
    }
  }

  std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games,
                                   const Learner* /*newest*/, Lineup lineup) override {
    TensorFile file = to_tensor_file(weights);
    file.metadata["config"] = config_to_yaml(config_);
    file.metadata["seed"] = std::to_string(games.seed);
    if (!code_.empty()) add_part(file, "code", code_);
    file.metadata["role"] = std::to_string(static_cast<int>(lineup.role));
    file.metadata["share"] = fmt::format("{}", lineup.share);
    std::deque<std::string> bots;
    for (int index = 0; const auto& guest : lineup.guests) {
      const std::string key = fmt::format("guest/{}", index++);
      file.metadata[key] = guest->name;
      if (guest->bot) {
        add_part(file, key, bots.emplace_back(serialize(to_tensor_file(*guest->bot))));
      }
    }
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
                      files[file].whole_number("simulations", 0, INT64_MAX),
                      records_in(files[file])};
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
  std::string code_;
  Cluster cluster_;
  ChildProcess driver_;
};

}  // namespace

GameSourceMaker cluster_games(Cluster cluster) {
  return [cluster = std::move(cluster)](const TrainConfig& config, const Backend& backend) {
    return std::make_unique<ClusterGames>(config, backend, cluster);
  };
}

// The cache of values lasts for as long as the order does.
void ClusterWorker::take(std::string_view order) {
  if (order == order_) return;
  const TensorFile file = parse_tensor_file(order);
  const Weights weights = read_weights(file);
  if (file.text("config") != config_text_) {
    const Node document = parse_document(file.text("config"), "the run's config");
    config_ = read_config({&document, 1});
    backend_ = std::make_shared<KernelBackend>();
    if (weights.model) {
      backend_ = load_model_(file.tensors.at(part_name("code")).bytes);
      backend_->adopt(weights, config_.games);
    }
    self_play_.emplace(config_.games, with_leaves(config_.self_play));
    config_text_ = file.text("config");
  }
  seed_ = std::stoull(file.text("seed"));
  evaluator_ = backend_->self_play_evaluators(weights, config_.games)();

  lineup_ = {static_cast<Lineup::Role>(file.whole_number("role", 0, 2)),
             std::stof(file.text("share"))};
  for (std::string key;
       file.metadata.contains(key = fmt::format("guest/{}", lineup_.guests.size()));) {
    std::shared_ptr<const Weights> bot;
    if (const auto found = file.tensors.find(part_name(key)); found != file.tensors.end()) {
      bot = std::make_shared<const Weights>(read_weights(parse_tensor_file(found->second.bytes)));
    }
    lineup_.guests.push_back(
        std::make_shared<const Guest>(make_guest(file.text(key), bot, config_, *backend_)));
  }
  order_ = order;
}

std::string ClusterWorker::play(std::string_view order, std::int64_t first, int count) {
  take(order);
  const PlayedGames played = self_play_->play(
      {seed_, first, count}, *evaluator_, never_cancelled,
      backend_->shared_batch().value_or(games_side_by_side(config_.self_play.search, lineup_)),
      lineup_);
  std::vector<std::uint32_t> counts;
  for (const auto& [wins, draws, losses] : played.records) {
    for (const int each : {wins, draws, losses}) counts.push_back(each);
  }
  TensorFile file;
  file.add("records", counts);
  file.metadata = {{"first", std::to_string(first)},
                   {"count", std::to_string(count)},
                   {"simulations", std::to_string(played.simulations)}};
  played.samples.add_to(file, "");
  return serialize(file);
}

}  // namespace boxilies
