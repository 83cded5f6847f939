#include "train/self_play/batched_games.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "agents/network/value_cache.h"
#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

// A thread takes so many games at a time.
constexpr int kGamesPerPart = 32;

// The threads that search. The orders take turns with them.
struct Searchers {
  explicit Searchers(int threads) : pool(threads), guests(threads) {}

  std::mutex turn;
  ThreadPool pool;
  std::vector<GuestPlayers> guests;  // By thread.
};

// It has a thread of its own, which leads the searchers and talks to the device.
class BatchedOrder final : public GameOrder {
 public:
  BatchedOrder(std::unique_ptr<BatchEvaluator> evaluator, std::deque<SelfPlay>& players, int parts,
               GameRange games, Searchers& searchers, Lineup lineup)
      : evaluator_(std::move(evaluator)),
        lineup_(std::move(lineup)),
        players_(players),
        parts_(parts),
        searchers_(searchers),
        played_(std::async(std::launch::async, [this, games] { return play(games); })) {}
  ~BatchedOrder() override { is_dropped_ = true; }

  PlayedOrder collect(const CancelCheck& check_cancelled,
                      const ForEachTask& /*for_each*/) override {
    while (played_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      check_cancelled();
    }
    return played_.get();
  }
  OrderCost cost() const override { return cost_; }

 private:
  struct Part {
    std::optional<ValueCache> cache;
    std::span<Query> open;  // What the cache couldn't answer.
    std::optional<PlayedGames> played;
    bool awaits_guests = false;
  };

  PlayedOrder play(GameRange games) {
    const auto parts = static_cast<int>(parts_.size());
    evaluator_->set_parts(parts);
    for_each(parts, [&](int part, int /*thread*/) {
      const auto first_of = [&](std::int64_t each) { return games.count * each / parts; };
      players_[part].start({games.seed, games.first + first_of(part),
                            static_cast<int>(first_of(part + 1) - first_of(part))},
                           kGamesPerPart, lineup_);
      parts_[part].cache.emplace(std::bind_front(&BatchEvaluator::cache_key, evaluator_.get()));
    });
    while (prepare()) evaluator_->run();
    PlayedOrder all;
    for (Part& part : parts_) {
      if (part.played) all.add(std::move(*part.played));
    }
    return all;
  }

  // False if all games have ended.
  bool prepare() {
    std::int64_t positions = 0;
    do {
      check_wanted();
      for_each(static_cast<int>(parts_.size()), [&](int part, int /*thread*/) { advance(part); });
      for (const Part& part : parts_) positions += std::ssize(part.open);
    } while (positions == 0 && ask_guests());
    if (positions == 0) return false;
    evaluator_->pack(std::bind_front(&BatchedOrder::for_each, this));
    cost_.positions += positions;
    ++cost_.batches;
    return true;
  }

  void check_wanted() const {
    if (is_dropped_) throw Cancelled();
  }

  // All parts' turns together, in large batches. False if there are none.
  bool ask_guests() {
    constexpr int kTurnsPerTask = 256;
    std::vector<Turn*> turns;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (!std::exchange(parts_[part].awaits_guests, false)) continue;
      for (Turn& turn : players_[part].turns()) turns.push_back(&turn);
    }
    const auto size = static_cast<int>(turns.size());
    if (size == 0) return false;
    for_each((size - 1) / kTurnsPerTask + 1, [&](int task, int thread) {
      const int first = task * kTurnsPerTask;
      searchers_.guests[thread].answer(
          lineup_, std::span(turns).subspan(first, std::min(kTurnsPerTask, size - first)),
          [this] { check_wanted(); });
    });
    return true;
  }

  void advance(int index) {
    auto& [cache, open, played, awaits_guests] = parts_[index];
    if (played || awaits_guests) return;
    if (!open.empty()) evaluator_->decode(index, open);
    do {
      cache->store();
      const std::span<Query> queries = players_[index].gather();
      open = cache->look_up(queries);
      awaits_guests = !players_[index].turns().empty();
      if (queries.empty() && !awaits_guests) played = players_[index].finish();
    } while (open.empty() && !played && !awaits_guests);
    evaluator_->encode(index, open);
  }

  void for_each(int tasks, const ThreadPool::Task& task) {
    const std::scoped_lock lock(searchers_.turn);
    std::atomic<double> seconds = 0;
    searchers_.pool.run(tasks, [&](int number, int thread) {
      const double before = thread_seconds();
      task(number, thread);
      seconds += thread_seconds() - before;
    });
    cost_.seconds += seconds;
  }

  std::unique_ptr<BatchEvaluator> evaluator_;
  Lineup lineup_;
  std::deque<SelfPlay>& players_;
  std::vector<Part> parts_;
  Searchers& searchers_;
  OrderCost cost_;
  std::atomic<bool> is_dropped_ = false;
  std::future<PlayedOrder> played_;  // Last, so that its thread ends before the rest does.
};

class BatchedGames final : public GameSource {
 public:
  BatchedGames(TrainConfig config, std::shared_ptr<const Backend> backend, int games_per_batch,
               int threads)
      : config_(std::move(config)),
        backend_(std::move(backend)),
        most_games_(games_per_batch),
        searchers_(threads) {
    config_.self_play = with_leaves(config_.self_play);
  }

  std::unique_ptr<GameOrder> order(const Weights& weights, GameRange games, const Learner* newest,
                                   Lineup lineup) override {
    const int parts = (std::min(games.count, most_games_) - 1) / kGamesPerPart + 1;
    std::deque<SelfPlay>& players = players_[orders_++ % players_.size()];
    while (std::ssize(players) < parts) players.emplace_back(config_.games, config_.self_play);
    return std::make_unique<BatchedOrder>(backend_->batch_evaluator(weights, config_.games, newest),
                                          players, parts, games, searchers_, std::move(lineup));
  }

 private:
  TrainConfig config_;
  std::shared_ptr<const Backend> backend_;
  int most_games_;
  Searchers searchers_;
  // For each open order. They outlast it, for the sake of their buffers.
  std::array<std::deque<SelfPlay>, 2> players_;
  std::size_t orders_ = 0;
};

}  // namespace

std::unique_ptr<GameSource> make_batched_games(const TrainConfig& config,
                                               std::shared_ptr<const Backend> backend,
                                               int games_per_batch, int threads) {
  return std::make_unique<BatchedGames>(config, std::move(backend), games_per_batch, threads);
}

}  // namespace boxilies
