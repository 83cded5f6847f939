#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "env/game/game.h"

// The CSV file of a census.
namespace boxilies {

// The official sets that differ under a game's rotation rule, numbered from 0.
class OfficialSets {
 public:
  explicit OfficialSets(const Game& game);

  const GameSpec& rules() const { return rules_; }
  int size() const;
  Hand hand(int set) const;
  // Each player holds the set, as many times as the board needs.
  Game game_with(int set) const;
  // The layouts of the stone with `slot` + 1 arrows. The last slot's changes fastest with the set.
  const std::vector<Stone>& layouts(int slot) const { return layouts_[slot]; }

 private:
  GameSpec rules_;
  int copies_;
  std::array<std::vector<Stone>, kSetSize> layouts_;
};

struct CensusRow {
  int margin = 0;
  std::string opening;  // A best one.
};
using CensusRows = std::map<int, CensusRow>;  // By set.

std::string census_line(const OfficialSets& sets, int set, const CensusRow& row);
std::string census_text(const OfficialSets& sets, const CensusRows& rows);

// No rows if the file is missing or empty. A spreadsheet may have sorted and saved it, and a kill
// may have cut its last line short. Throws InputError with the line at fault.
CensusRows read_census(const OfficialSets& sets, const std::filesystem::path& path);
// Whether the file has nothing but lines of census_text(), in any order.
bool is_unedited_census(const OfficialSets& sets, const CensusRows& rows,
                        const std::filesystem::path& path);

}  // namespace boxilies
