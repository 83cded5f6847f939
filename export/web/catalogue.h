#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "agents/engine/engine.h"
#include "agents/io/names.h"
#include "evaluate/design/suggestions.h"
#include "evaluate/design/verdict.h"

namespace boxilies::web {

// Of a served bot or rollout player, for one move.
inline constexpr int kMaxServedSimulations = 10'000;

// What the page calls a bot other than `master`.
inline constexpr const char* kServedBot = "bot";

struct CatalogueOptions {
  std::optional<std::string> player;  // As on the command line.
  std::optional<std::string> game;
  std::optional<std::string> bot;  // For the levels, if the player is not a bot itself.
  int simulations = kDefaultSimulations;
  double seconds = kHintSeconds;  // What one request may spend in the solver.
};

// The games and the players that the page offers. It reads its files once, when it is made: a name
// in a request only picks from its lists. Threads may share one. Everything throws InputError.
class Catalogue {
 public:
  explicit Catalogue(const CatalogueOptions& options = {});
  // Without files, from offer(). `bot` is the one that it calls kServedBot, or null.
  Catalogue(const std::string& offer, const Weights* bot);
  // `player` is as the page calls it, or empty, and `options` are what follows a name.
  static std::string offer(const Game& game, const std::string& player, const std::string& options);

  // What the page calls the player that was asked for; empty if none was.
  const std::string& player() const { return player_; }

  // The game that was asked for, then the other presets.
  std::vector<std::string> game_names() const;
  const Game& game(const std::string& name) const;

  // Those that can play this game. A served bot is called "bot", and an outside program "engine".
  std::vector<std::string> opponents(const Game& game, const std::string& wanted = "") const;
  std::string usual_opponent(const Game& game) const;
  // The usual one, if `name` is empty.
  PlayerFactory opponent(std::string name, const Game& game) const;

  Engine engine(const Game& game) const;
  // The served bot if it can play the game, else `master`.
  const Weights& bot_for(const Game& game) const;
  // A later call from the same `editor`, unless that is 0, stops this one: its design is gone.
  Verdict verdict(const Game& game, std::uint32_t editor, bool longer = false) const;
  Suggestions suggestions(const Game& game, std::uint32_t editor) const;

 private:
  void list_games(const Game& first);
  ExecutionOptions for_editor(std::uint32_t editor) const;
  bool serves_bot(const Game& game) const;

  std::vector<std::pair<std::string, Game>> games_;
  std::string player_;
  PlayerSpec spec_;  // Of that player.
  std::optional<Weights> bot_;
  PlayerOptions limits_ = {.solver_limits = {.seconds = kHintSeconds},
                           .most_solver_bytes = AnalysisOptions().solver_bytes};
  // Of the latest call about a design: its editor in the upper half, and its number in the lower.
  std::shared_ptr<std::atomic<std::uint64_t>> latest_design_ =
      std::make_shared<std::atomic<std::uint64_t>>();
};

}  // namespace boxilies::web
