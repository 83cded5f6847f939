#include "evaluate/suite/maker.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "agents/players/baselines.h"
#include "evaluate/truth/positions_file.h"

namespace boxilies {
namespace {

constexpr int kPositionsPerGame = 5;
// A game in which so many lines give too few is lopsided, and is replaced.
constexpr int kMostLines = 100;
// A position is hard if at most so many distinct moves win, and at most one in so many.
constexpr int kMostWinning = 2;
constexpr int kMovesPerWinning = 20;

struct Recipe {
  const char* name;
  GameDistribution games;
  bool (*takes)(const PackedGame& game);
  int empty;  // Of its positions: this or one less.
  int openings;
};

bool has_usual_rules(const PackedGame& game) {
  return game.rotation == static_cast<int>(Rotation::kAny) &&
         game.scoring == static_cast<int>(Scoring::kBoard);
}

const std::array<Recipe, 5> kRecipes = {{
    {"small",
     {.min_side = 3, .max_side = 4, .hole_share = 0, .max_arrows = 5},
     has_usual_rules,
     10,
     3},
    {"holes",
     {.min_side = 4, .max_side = 5, .hole_share = 1, .max_arrows = 5},
     has_usual_rules,
     10,
     3},
    {"cards",
     {.min_side = 3,
      .max_side = 4,
      .hole_share = 0,
      .standard_stones = 0,
      .official_stones = 0,
      .max_arrows = 10,
      .rotations = RotationChoice::kNone},
     [](const PackedGame& game) {
       return std::ranges::any_of(game.hand(0), [](Stone card) { return card.total() > 24; });
     },
     11,
     3},
    {"rules",
     {.min_side = 3, .max_side = 4, .hole_share = 0, .max_arrows = 5},
     [](const PackedGame& game) { return !has_usual_rules(game); },
     10,
     3},
    {"large", {.min_side = 6, .max_side = 8}, [](const PackedGame&) { return true; }, 11, 1},
}};

// So that no agent has met it by chance before games were reserved, as it might five official
// stones, and so that neither hand has stones to burn.
bool has_fitting_hands(const PackedGame& game) {
  const int placements = placements_of(0, count(game.open_cells()));
  const auto fits = [&](std::span<const Stone> hand) {
    const std::size_t kinds = std::set(hand.begin(), hand.end()).size();
    return std::ssize(hand) <= placements + 4 &&
           kinds >= (game.stone_kind() == StoneKind::kFree ? kSetSize : kSetSize + 2);
  };
  return fits(game.hand(0)) && fits(game.hand(1)) && game.stones[0] != game.stones[1];
}

std::shared_ptr<const Game> draw_reserved_game(const Recipe& recipe, Random& random) {
  while (true) {
    const PackedGame game = draw_game(recipe.games, random);
    if (is_reserved(game) && recipe.takes(game) && has_fitting_hands(game)) {
      return std::make_shared<const Game>(game.unpack());
    }
  }
}

std::optional<HardPosition> as_hard(Solver& solver, const Line& line) {
  const Game& game = solver.game();
  if (solver.reaches(line.state, 3) || !solver.reaches(line.state, 1)) return std::nullopt;
  std::vector<Placement> moves;
  append_distinct_placements(game, line.state, moves);
  const std::size_t most = std::min<std::size_t>(kMostWinning, moves.size() / kMovesPerWinning);
  HardPosition hard = {line, solver.margin(line.state)};
  for (const Placement& next : moves) {
    if (solver.reaches(after(game, line.state, next.move), 0)) continue;
    if (hard.winning.size() == most) return std::nullopt;
    hard.winning.push_back(next.move);
  }
  return hard;
}

// Two random moves, and then greedy ones but for one in four.
Line played_line(const std::shared_ptr<const Game>& game, int plies, Player& greedy,
                 Random& random) {
  Line line = random_line(*game, std::min(2, plies), random);
  line.game = game;
  while (line.state.ply < plies) {
    extend(*game, line,
           random.below(4) == 0 ? random_move(*game, line.state, random)
                                : greedy.choose_one(line, random()).move);
  }
  return line;
}

Family family_of_one_game(const Recipe& recipe, Random random, const CancelCheck& check_cancelled) {
  while (true) {
    const std::shared_ptr<const Game> game = draw_reserved_game(recipe, random);
    const std::unique_ptr<Player> greedy = greedy_player(*game)();
    Solver solver(*game);
    solver.limit({.check_cancelled = check_cancelled});
    Family family;
    std::set<std::uint64_t> seen;
    for (int tries = 0; tries < kMostLines; ++tries) {
      const int plies = std::max(1, game->length() - recipe.empty) + random.below(2);
      const Line line = played_line(game, plies, *greedy, random);
      if (!seen.insert(position_key(*game, line.state)).second) continue;
      if (const auto hard = as_hard(solver, line)) family.positions.push_back(*hard);
      if (family.positions.size() < kPositionsPerGame) continue;
      while (std::ssize(family.openings) < recipe.openings) {
        family.openings.push_back(played_line(game, 2, *greedy, random));
      }
      return family;
    }
  }
}

}  // namespace

std::vector<Family> make_suite(int games, const ExecutionOptions& execution) {
  std::vector<Family> parts(kRecipes.size() * games);
  run_tasks(execution, static_cast<int>(parts.size()), [&](int task, int /*thread*/) {
    const int family = task / games;
    const Random random(derive_seed(derive_seed(execution.seed, family), task % games));
    parts[task] = family_of_one_game(kRecipes[family], random, execution.check_cancelled);
  });
  std::vector<Family> families;
  for (auto part = parts.begin(); const Recipe& recipe : kRecipes) {
    Family& family = families.emplace_back(Family{recipe.name});
    for (const auto end = part + games; part != end; ++part) {
      std::ranges::move(part->positions, std::back_inserter(family.positions));
      std::ranges::move(part->openings, std::back_inserter(family.openings));
    }
    family.games = games_of_lines(family.openings);
  }
  return families;
}

}  // namespace boxilies
