// Hashes of what the searches, the players and training do. A change that should leave behaviour
// alone must leave them alone. One that means to alter it updates them, and says so.
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/linalg_qr.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <numeric>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/network/architecture.h"
#include "agents/ops/int8_ops.h"
#include "agents/search/search_batch.h"
#include "env/io/game_file.h"
#include "tests/agents/search/move_report.h"
#include "tests/support/games.h"
#include "tests/support/players.h"
#include "tests/train/run/toy_run.h"

namespace boxilies {
namespace {

constexpr const char* kStored = BOXILIES_SOURCE_DIR "/tests/data/stored/version-1/";

// Of arithmetic in which this project has no part.
std::uint32_t hash_of_libtorch() {
  at::set_num_threads(1);
  const at::Tensor matrix = at::arange(100 * 100, at::kFloat).remainder(47).div(7).view({100, 100});
  const at::Tensor result = std::get<0>(at::linalg_qr(matrix.mm(matrix.t()))).contiguous();
  return checksum({static_cast<const char*>(result.data_ptr()), result.nbytes()});
}

class Signature : public testing::Test {
 protected:
  // Sums round differently with each instruction set, so every library is held to one that all
  // x86-64 processors have. LibTorch reads these when it is loaded.
  void SetUp() override {
    if ((hwy::SupportedTargets() & HWY_SSE4) == 0) GTEST_SKIP() << "the hashes are for x86-64";
    hwy::SetSupportedTargetsForTest(HWY_SSE4);
    ::setenv("ATEN_CPU_CAPABILITY", "default", 1);
    ::setenv("MKL_CBWR", "COMPATIBLE", 1);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  void add(const std::string& text) { hash_ = checksum(text, hash_); }
  void add(const Game& game, const Choice& choice) {
    const Value value = choice.value.value_or(Value());
    add(fmt::format("{} {} {};", game.action_of(choice.move), value.outcome, value.margin));
  }
  // The bot, and the metrics without their timings.
  void add_run(const TrainRequest& request) {
    const Outcome outcome = outcome_of(train(request).folder);
    add(std::to_string(outcome.bot_checksum));
    for (const HistoryRow& row : outcome.rows) {
      for (const char* const key : {"positions", "simulations", "steps", "policy_loss",
                                    "value_loss", "keeps_win_bare", "keeps_win_search"}) {
        if (row.contains(key)) add(fmt::format("{};", row.at(key)));
      }
    }
  }
  void add_searches(const Weights& weights, const Game& game,
                    const std::vector<SearchSettings>& all_settings) {
    const std::vector<State> states = positions(game);
    std::vector<std::uint64_t> seeds(states.size());
    std::iota(seeds.begin(), seeds.end(), 0);
    const auto network = evaluators_of(weights, game)();
    for (const SearchSettings& settings : all_settings) {
      SearchBatch batch(game, settings);
      for (Search& search : batch.run(states, seeds, *network)) {
        add(game, search.choice());
        for (const MoveReport& move : report_of(search)) {
          add(fmt::format("{} {};", move.visits, move.probability));
        }
      }
    }
  }
  std::string hash() const { return fmt::format("{:08x}", hash_); }

  static std::vector<State> positions(const Game& game) {
    Random random(1);
    std::vector<State> states;
    for (int i = 0; i < 40; ++i) states.push_back(random_position(game, i % game.length(), random));
    return states;
  }

  TemporaryFolder folder;

 private:
  std::uint32_t hash_ = 0;
};

TEST_F(Signature, OfTheStoredBotsSearches) {
  for (const std::string name : {"bot.safetensors", "run"}) {
    const Weights weights = load_bot(kStored + name);
    add_searches(weights, Game(weights.game),
                 {playing_settings(0),
                  playing_settings(300),
                  SelfPlaySettings().search,
                  {.selection = Selection::kPuct, .explores = true}});
  }
  EXPECT_EQ(hash(), "34e621b8");
}

TEST_F(Signature, OfMastersSearches) {
  const Weights& master = master_bot();
  const Architecture& conv = architecture_of(master.shape);
  for (const char* const game : {"standard", "{board: 5x4, stones: random}"}) {
    add_searches(master, load_game(game), {conv.playing_settings(0), conv.playing_settings(24)});
  }
  EXPECT_EQ(hash(), "ba86685e");
}

TEST_F(Signature, OfTheBuiltInPlayers) {
  const Game game;
  for (const char* const name :
       {"random", "greedy", "rollout:200", "careful", "easy", "medium", "hard", "perfect"}) {
    const auto player = named_player(name, game)();
    std::uint64_t seed = 0;
    for (const State& state : positions(game)) {
      add(game, player->choose_one({.state = state}, ++seed));
    }
  }
  EXPECT_EQ(hash(), "dfc54efc");
}

TEST_F(Signature, OfTraining) {
  if (!simd_int8_ops()) GTEST_SKIP() << "with this Highway, self-play is in float";
  if (hash_of_libtorch() != 0x4fdebc83) GTEST_SKIP() << "this build of LibTorch rounds differently";
  for (const std::string game : {"standard", "any-stones"}) {
    const std::string settings = fmt::format(
        "{{game: {}, iterations: 12, games_per_iteration: 64, checkpoints: 2, width: 24, "
        "batch_size: 32, replay_size: 1000, precision: float32, device: cpu, threads: 2}}",
        game);
    add_run({.overrides = {parse_document(settings, "settings")}, .out = folder / game});
  }
  std::filesystem::copy(kStored + std::string("run"), folder / "stored",
                        std::filesystem::copy_options::recursive);
  add_run(
      {.overrides = {parse_document("{iterations: 12, precision: float32, device: cpu}", "more")},
       .out = folder / "stored",
       .resume = true});
  EXPECT_EQ(hash(), "72fcdf6b");
}

TEST_F(Signature, OfTrainingConv) {
  if (!simd_int8_ops()) GTEST_SKIP() << "with this Highway, self-play is in float";
  if (hash_of_libtorch() != 0x4fdebc83) GTEST_SKIP() << "this build of LibTorch rounds differently";
  for (const std::string game : {"standard", "any"}) {
    const std::string settings = fmt::format(
        "{{game: {}, architecture: conv, iterations: 5, games_per_iteration: 16, checkpoints: 1, "
        "width: 16, layers: 1, batch_size: 32, replay_size: 1000, precision: float32, device: cpu, "
        "threads: 2}}",
        game);
    add_run({.overrides = {parse_document(settings, "settings")}, .out = folder / game});
  }
  EXPECT_EQ(hash(), "da26aeee");
}

}  // namespace
}  // namespace boxilies
