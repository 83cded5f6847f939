#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "train/backend.h"

// The players of a run's games besides the learner: its opponents, or its teacher.
namespace boxilies {

// As an opponent, one of the run's own milestones.
inline constexpr const char* kPastName = "past";

struct Guest {
  std::string name;
  std::shared_ptr<const Weights> bot;  // Null unless it is one.
  PlayerFactory make;
  bool runs_code = false;  // Of the user's. Then its name and its bot don't make it.
};

// Those of one iteration.
struct Lineup {
  enum class Role : std::uint8_t {
    kOpponent,
    // The learner meets no one else, so its search asks the opponent how it would reply.
    kTarget,
    kTeacher,  // It makes all moves.
  };

  bool runs_code() const { return std::ranges::any_of(guests, &Guest::runs_code); }

  Role role = Role::kOpponent;
  float share = 0;  // Of the games, each of which draws one guest.
  std::vector<std::shared_ptr<const Guest>> guests;
};

bool is_past(const std::string& name);
// For a name that runs no code: `past` or a bot with these weights, or else a built-in player. It
// opens no file. Throws InputError.
Guest make_guest(const std::string& name, std::shared_ptr<const Weights> bot,
                 const TrainConfig& config, const Backend& backend,
                 const CancelCheck& check_cancelled = never_cancelled);

// A move that is asked of a guest.
struct Turn {
  int guest = 0;
  Line line;  // With its game.
  std::uint64_t seed = 0;
  Choice choice;  // Out.
};

// The guests' players on one thread, which are kept from one lineup to the next.
class GuestPlayers {
 public:
  // Throws InputError, with the guest's name.
  void answer(const Lineup& lineup, std::span<Turn* const> turns,
              const CancelCheck& check_cancelled);

 private:
  std::vector<std::pair<std::shared_ptr<const Guest>, std::unique_ptr<Player>>> players_;
};

}  // namespace boxilies
