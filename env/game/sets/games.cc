#include "env/game/sets/games.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_set>
#include <utility>

namespace boxilies {
namespace {

// A set is refused unless so many draws find a few games that it doesn't leave out.
constexpr int kTrialDraws = 10'000;
constexpr int kLeastFound = 10;

// The key of a game whose stones are dealt, or of one with hands like those of a deal.
std::uint64_t key_of_deals(PackedGame game) {
  game.stones = {};
  return ~game.key();
}

std::uint64_t key_of(const Game& game) {
  return game.deals_stones() ? key_of_deals(PackedGame(game)) : PackedGame(game).key();
}

void check_distribution(const GamesSpec& spec, const GameDistribution& games) {
  if (games.min_side > games.max_side) {
    throw SettingError("no board is allowed: min_side (" + std::to_string(games.min_side) +
                           ") is above max_side (" + std::to_string(games.max_side) + ")",
                       {"min_side", "max_side"});
  }
  if (games.standard_stones + games.official_stones + games.free_stones == 0) {
    throw SettingError(
        "no stones are allowed: standard_stones, official_stones and free_stones are all 0",
        {"standard_stones", "official_stones", "free_stones"});
  }
  if (!spec.weights.empty()) throw SettingError("weights need a list of games", {"weights"});
}

void check_list(const GamesSpec& spec) {
  if (spec.list.empty()) throw SettingError("a list of games needs at least one", {"game"});
  if (spec.weights.empty()) return;
  if (spec.weights.size() != spec.list.size()) {
    throw SettingError("there are " + std::to_string(spec.weights.size()) + " weights for " +
                           std::to_string(spec.list.size()) + " games",
                       {"weights", "game"});
  }
  if (std::ranges::max(spec.weights) == 0) throw SettingError("the weights are all 0", {"weights"});
}

Frame frame_for(const GamesSpec& spec) {
  Frame needed = spec.distribution ? frame_of(*spec.distribution) : Frame();
  for (const auto& game : spec.list) needed = needed.around(Frame::of(*game));
  const auto given = [&](const char* key, int size, int least) {
    if (size == 0 || size >= least) return std::max(size, least);
    throw SettingError("a game doesn't fit the frame: " + std::string(key) + " is " +
                           std::to_string(size) + ", and the games need " + needed.text(),
                       {key});
  };
  return {given("rows", spec.rows, needed.rows), given("columns", spec.columns, needed.columns),
          given("slots", spec.slots, needed.slots)};
}

[[noreturn]] void refuse_as_empty() {
  throw SettingError("this set leaves out all of its own games, or nearly all", {"exclude"});
}

}  // namespace

struct Games::Tables {
  template <typename Either>
  bool excludes(const Either& game) const {
    return std::ranges::any_of(spec.excluded,
                               [&](const Games& other) { return other.contains(game); });
  }

  PackedGame packed(Number number) const {
    Random random(derive_seed(spec.seed, number));
    while (true) {
      const PackedGame game = draw_game(*spec.distribution, random);
      if (!is_reserved(game) && !excludes(game)) return game;
    }
  }

  void list_drawn_games() {
    Random random;
    for (int trial = 0, found = 0; found < kLeastFound; ++trial) {
      if (trial == kTrialDraws) refuse_as_empty();
      const PackedGame game = draw_game(*spec.distribution, random);
      found += static_cast<int>(!is_reserved(game) && !excludes(game));
    }
    for (Number number = 0; number < spec.count; ++number) keys.insert(packed(number).key());
  }

  void list_given_games() {
    for (Number number = 0; number < std::ssize(spec.list); ++number) {
      const Game& game = *spec.list[number];
      const double weight = spec.weights.empty() ? 1 : spec.weights[number];
      if (weight == 0 || excludes(game)) continue;
      numbers.push_back(number);
      weight_sums.push_back(weight + (weight_sums.empty() ? 0 : weight_sums.back()));
      keys.insert(key_of(game));
      has_deals = has_deals || game.deals_stones();
    }
    if (numbers.empty()) refuse_as_empty();
  }

  GamesSpec spec;
  Frame frame;
  std::shared_ptr<const Game> home;
  std::vector<Number> numbers;
  std::vector<double> weight_sums;         // Of those numbers.
  std::unordered_set<std::uint64_t> keys;  // Of all its games, unless there is no end.
  bool has_deals = false;
};

bool GamesSpec::operator==(const GamesSpec& other) const {
  const auto spec_of = [](const auto& game) -> const GameSpec& { return game->spec(); };
  return distribution == other.distribution && count == other.count && seed == other.seed &&
         weights == other.weights && excluded == other.excluded &&
         std::ranges::equal(list, other.list, {}, spec_of, spec_of);
}

Games::Games(std::shared_ptr<const Game> game) {
  Tables tables = {.spec = {.list = {game}}, .frame = Frame::of(*game), .home = std::move(game)};
  tables.list_given_games();
  tables_ = std::make_shared<const Tables>(std::move(tables));
}

Games::Games(GamesSpec spec) {
  spec.distribution ? check_distribution(spec, *spec.distribution) : check_list(spec);
  Tables tables = {.spec = std::move(spec)};
  tables.frame = frame_for(tables.spec);
  tables.spec.distribution ? tables.list_drawn_games() : tables.list_given_games();
  tables.home = tables.spec.list.empty() ? std::make_shared<const Game>() : tables.spec.list[0];
  tables_ = std::make_shared<const Tables>(std::move(tables));
}

const GamesSpec& Games::spec() const { return tables_->spec; }
const Frame& Games::frame() const { return tables_->frame; }
const std::vector<Games::Number>& Games::listed_numbers() const { return tables_->numbers; }
const Game& Games::home() const { return *tables_->home; }

std::optional<Games::Number> Games::size() const {
  if (!spec().distribution) return std::ssize(spec().list);
  return spec().count > 0 ? std::optional(spec().count) : std::nullopt;
}

Games::Number Games::draw_number(Random& random) const {
  if (is_one()) return 0;
  if (spec().count > 0) return random.below(spec().count);
  if (spec().distribution) return static_cast<Number>(random() >> 1);
  return tables_->numbers[random.index_by(tables_->weight_sums)];
}

PackedGame Games::packed(Number number) const { return tables_->packed(number); }

std::shared_ptr<const Game> Games::operator[](Number number) const {
  return spec().distribution ? std::make_shared<const Game>(packed(number).unpack())
                             : spec().list[number];
}

bool Games::contains(const PackedGame& game) const {
  if (const auto& drawn = spec().distribution; drawn && spec().count == 0) {
    return may_draw(*drawn, game) && !is_reserved(game) && !tables_->excludes(game);
  }
  return tables_->keys.contains(game.key()) ||
         (tables_->has_deals && game.stone_kind() != StoneKind::kFree &&
          tables_->keys.contains(key_of_deals(game)));
}

bool Games::contains(const Game& game) const {
  if (!game.deals_stones() || !size()) return contains(PackedGame(game));
  return tables_->keys.contains(key_of(game));
}

Game Games::largest() const {
  if (const auto& drawn = spec().distribution) return square_game(drawn->max_side);
  return *spec().list[std::ranges::max(listed_numbers(), {}, [&](Number number) {
    return std::pair(spec().list[number]->length(), spec().list[number]->action_count());
  })];
}

int Games::usual_length() const {
  constexpr int kDraws = 32;
  Random random;
  int sum = 0;
  for (int i = 0; i < kDraws; ++i) sum += draw(random)->length();
  return sum / kDraws;
}

Game Games::board() const {
  return is_one() ? home()
                  : Game({.columns = frame().columns, .rows = frame().rows, .random_stones = true});
}

std::vector<GameSpec> Games::examples() const {
  std::vector<GameSpec> games;
  if (const auto& drawn = spec().distribution) {
    for (const int usual : {3, 4, 6, 8}) {
      const int side = std::clamp(usual, drawn->min_side, drawn->max_side);
      if (games.empty() || games.back().columns != side) games.push_back(square_game(side).spec());
    }
  }
  for (const Number number : listed_numbers()) games.push_back(spec().list[number]->spec());
  std::ranges::stable_sort(games, {},
                           [](const GameSpec& game) { return game.rows * game.columns; });
  return games;
}

Games Games::in(const Frame& other) const {
  if (other == frame() && !is_one()) return *this;
  GamesSpec framed = spec();
  framed.rows = other.rows;
  framed.columns = other.columns;
  framed.slots = other.slots;
  return Games(std::move(framed));
}

std::optional<Games> Games::unseen() const {
  if (spec().count == 0) return std::nullopt;
  GamesSpec rest = spec();
  rest.count = 0;
  rest.excluded.push_back(*this);
  try {
    return Games(std::move(rest));
  } catch (const SettingError&) {
    return std::nullopt;
  }
}

std::vector<Games> as_excluded(const std::vector<Games>& given) {
  std::vector<Games> sets;
  GamesSpec singles;
  for (const Games& games : given) {
    games.is_one() ? singles.list.push_back(games[0]) : sets.push_back(games);
  }
  if (!singles.list.empty()) sets.emplace_back(singles);
  return sets;
}

void check_fits(const Game& game, const Games& games) {
  if (games.is_one()) {
    if (&game != &games.home() && game.spec() != games.home().spec()) {
      throw InputError("belongs to another game; a set of games can take both");
    }
  } else if (!games.frame().holds(Frame::of(game))) {
    throw InputError("doesn't fit the frame: its game has " + Frame::of(game).text() +
                     ", and the frame " + games.frame().text());
  }
}

}  // namespace boxilies
