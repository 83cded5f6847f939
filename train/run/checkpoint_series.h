#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agents/io/spec.h"
#include "evaluate/matches/ratings.h"
#include "train/run/checkpoint.h"
#include "train/run/files.h"

namespace boxilies {

// A run's checkpoints/ folder. The newest two and the best are whole. Of the others, those at
// milestones are cut down to their bot and the rest are deleted.
class CheckpointSeries {
 public:
  explicit CheckpointSeries(const std::filesystem::path& run)
      : folder_(run / kCheckpointFolderName) {}

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path path_of(int iteration) const;
  // From the newest to the oldest.
  std::vector<int> iterations() const;
  // Those of them that a run can go on from, by their headers.
  std::vector<int> whole_iterations() const;

  struct Damaged {
    std::filesystem::path path;
    std::string cause;
  };
  struct Newest {
    std::optional<RunState> state;
    std::vector<Damaged> damaged;  // Those that are newer.
  };
  // The newest whole one that `is_wanted`. Throws InputError if a later release wrote one.
  Newest load_newest(const std::function<bool(const RunState&)>& is_wanted) const;

  struct Players {
    std::vector<Entrant> entrants;  // Oldest first, named by their paths.
    std::vector<Damaged> skipped;
  };
  // Those that can play the games. Throws InputError if none can.
  Players players(const Games& games, const PlayerSpec& spec) const;

  void save(const RunState& state, const Notice& notice) const;
  void prune(std::optional<int> best) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace boxilies
