#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "train/run/checkpoint_series.h"
#include "train/self_play/guests.h"

namespace boxilies {

// Begins the name of a player that only the caller has, such as a function.
inline constexpr const char* kOwnPrefix = "own:";

// What a caller gives with a name of `opponents` or `teacher`: a bot, or code. A config alone runs
// none.
struct GivenPlayer {
  std::optional<Weights> bot;
  std::function<PlayerFactory(const Games&)> make;
};
using GivenPlayers = std::map<std::string, GivenPlayer>;

// Turns a run's names of opponents and of a teacher into each iteration's lineup.
class Roster {
 public:
  Roster(std::shared_ptr<const Backend> backend, GivenPlayers given, bool allows_code,
         CancelCheck check_cancelled);

  // Finds the state's players, and tries each. It reads a bot's file only if the state lacks that
  // bot, and then adds it. Throws InputError.
  void take_up(RunState& state);
  // The same for other opponents from now on, whose files are read anew, or another share. False if
  // nothing changes.
  bool change(RunState& state, const std::optional<Words>& names, std::optional<float> share,
              const GivenPlayers& given);
  // After those, if every milestone so far is saved.
  void read_past(const CheckpointSeries& checkpoints, const RunState& state);
  // After each iteration.
  void remember(const RunState& state);

  // For the games that follow `iterations`, whose weights those are.
  Lineup lineup(const TrainConfig& config, int iterations, const Weights& newest) const;

 private:
  std::shared_ptr<const Guest> find(const std::string& name, RunState& state) const;
  bool meets_past() const;

  std::shared_ptr<const Backend> backend_;
  GivenPlayers given_;
  bool allows_code_;
  CancelCheck check_cancelled_;
  Lineup lineup_;
  std::map<int, std::shared_ptr<const Weights>> past_;  // By iteration.
};

}  // namespace boxilies
