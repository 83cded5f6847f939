#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "env/game/line.h"
#include "env/system/file_lock.h"
#include "evaluate/matches/match.h"

namespace boxilies {

// A file of games, each a line of JSON that holds all it takes to replay it.
class RecordsFile {
 public:
  // Earlier records are set aside, and `notice` is told. Throws InputError if the file holds
  // anything else, is being written by another match, or can't be written.
  RecordsFile(std::filesystem::path path, const Notice& notice);

  void append(const std::string& player, const std::string& opponent,
              const PlayedGame& played) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<FileLock> claim_;
};

}  // namespace boxilies
