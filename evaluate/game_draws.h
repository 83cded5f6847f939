#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "env/game/sets/games.h"

namespace boxilies {

// Draws games of a set. One that comes up again is the same object, so its address tells which
// results belong together.
class GameDraws {
 public:
  explicit GameDraws(Games games) : games_(std::move(games)) {}

  const std::shared_ptr<const Game>& draw(Random& random) {
    const Games::Number number = games_.draw_number(random);
    std::shared_ptr<const Game>& game = drawn_[number];
    if (!game) game = games_[number];
    return game;
  }

 private:
  Games games_;
  std::map<Games::Number, std::shared_ptr<const Game>> drawn_;
};

// What results over a set are broken down by.
struct GameClass {
  explicit GameClass(const Game& game)
      : size(std::max(game.rows(), game.columns())),
        stones(game.deals_stones() ? StoneKind::kOfficial : PackedGame(game).stone_kind()) {}

  int size;  // The longer side of the board.
  StoneKind stones;
};

template <typename Result>
struct Breakdown {
  std::map<int, Result> by_size;
  std::map<StoneKind, Result> by_stones;
};

// `result_of` takes the items of one size, or of one kind of stones.
template <typename Item, typename ClassOf, typename ResultOf>
auto break_down(const std::vector<Item>& items, const ClassOf& class_of,
                const ResultOf& result_of) {
  Breakdown<std::vector<Item>> parts;
  for (const Item& item : items) {
    const GameClass kind = class_of(item);
    parts.by_size[kind.size].push_back(item);
    parts.by_stones[kind.stones].push_back(item);
  }
  Breakdown<decltype(result_of(items))> results;
  for (const auto& [size, part] : parts.by_size) results.by_size[size] = result_of(part);
  for (const auto& [stones, part] : parts.by_stones) results.by_stones[stones] = result_of(part);
  return results;
}

}  // namespace boxilies
