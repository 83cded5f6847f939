#include "env/io/games_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "env/io/game_file.h"
#include "env/io/presets.h"
#include "env/io/setting_text.h"

namespace boxilies {
namespace {

constexpr const char* kWeightsKey = "weights";
constexpr const char* kExcludeKey = "exclude";

// Calls visit(key, field, what it may be) for each setting that is one word or number.
template <typename Spec, typename Visit>
void for_each_games_setting(Spec& spec, const Visit& visit) {
  if (auto& games = spec.distribution) {
    visit("min_side", games->min_side, Range{1, kMaxBoardSide});
    visit("max_side", games->max_side, Range{1, kMaxBoardSide});
    visit("square_share", games->square_share, Range{0, 1});
    visit("hole_share", games->hole_share, Range{0, 1});
    visit("standard_stones", games->standard_stones, Range{0, 1e6});
    visit("official_stones", games->official_stones, Range{0, 1e6});
    visit("free_stones", games->free_stones, Range{0, 1e6});
    visit("max_arrows", games->max_arrows, Range{1, kMaxArrows});
    visit("rotations", games->rotations, Words{"any", "half", "none", "all"});
    visit("count", spec.count, Range{1, kMaxGameCount});
    visit("seed", spec.seed, Range{0, 0x1p63 - 1024});
  }
  visit("rows", spec.rows, Range{1, kMaxBoardSide});
  visit("columns", spec.columns, Range{1, kMaxBoardSide});
  visit("slots", spec.slots, Range{1, kMaxHand});
}

// What a name or a path stands for. Any other value stands for itself.
Node resolved(const Node& node) {
  if (node.kind == Node::Kind::kMap || node.kind == Node::Kind::kList) return node;
  const std::string& name = node.text();
  const auto beside = std::filesystem::path(node.source).parent_path() / name;
  std::error_code unreadable;
  const bool is_beside = node.line > 0 &&
                         std::ranges::count(preset_names(PresetKind::kGame), name) == 0 &&
                         std::filesystem::is_regular_file(beside, unreadable);
  return load_game_document(is_beside ? beside.string() : name);
}

// A fault in another file is reported with the line that names that file.
template <typename Read>
auto reading(const Node& node, const Read& read) {
  // A file may name itself.
  thread_local std::size_t depth = 0;
  const std::unique_ptr<std::size_t, void (*)(std::size_t*)> leaves(
      &++depth, [](std::size_t* each) { --*each; });
  if (depth > kMaxDocumentDepth) node.refuse("sets of games lie too deep within each other");
  try {
    return read(resolved(node));
  } catch (const InputError& error) {
    if (node.line == 0 || node.kind != Node::Kind::kText || error.place.source == node.source) {
      throw;
    }
    node.refuse(error.what());
  }
}

GamesSpec listed_or_drawn(const Node& node) {
  if (node.is(kAnyGame)) return {GameDistribution()};
  if (node.kind != Node::Kind::kList) node.refuse("a set's games are `any` or a list of games");
  GamesSpec spec;
  for (const Node& item : node.items) {
    spec.list.push_back(std::make_shared<const Game>(
        reading(item, [](const Node& game) { return read_game(game); })));
  }
  return spec;
}

void apply_settings(const Node& map, GamesSpec& spec) {
  Words keys = games_keys();
  keys.emplace_back(kGamesKey);
  for (const Node& entry : map.entries(keys)) {
    if (entry.key != kGamesKey) apply_games_setting(entry, spec);
  }
}

GamesSpec spec_of_set(const Node& node) {
  if (node.kind != Node::Kind::kMap) return listed_or_drawn(node);
  const auto games = std::ranges::find(node.items, kGamesKey, &Node::key);
  GamesSpec spec =
      games != node.items.end() ? listed_or_drawn(*games) : GamesSpec{GameDistribution()};
  apply_settings(node, spec);
  return spec;
}

Games checked_games(const GamesSpec& spec, const Node& node) {
  const auto usual = games_settings({GameDistribution()});
  for (const auto& [key, cause] : idle_settings(spec)) {
    const auto setting =
        *std::ranges::find(usual, key, &std::pair<std::string, std::string>::first);
    if (std::ranges::count(games_settings(spec), setting) == 0) {
      node.refuse(fmt::format("'{}' would have no effect, as {}", key, cause));
    }
  }
  try {
    return Games(spec);
  } catch (const SettingError& error) {
    node.refuse(error.cause);
  }
}

std::vector<Games> read_excluded(const Node& entry) {
  if (entry.kind != Node::Kind::kList) return as_excluded({read_games(entry)});
  std::vector<Games> given;
  given.reserve(entry.items.size());
  for (const Node& item : entry.items) given.push_back(read_games(item));
  return as_excluded(given);
}

// As entries of a JSON object.
Words changed_settings(const GamesSpec& spec) {
  const auto usual = games_settings({GameDistribution()});
  Words entries;
  for (const auto& setting : games_settings(spec)) {
    const auto& [key, value] = setting;
    if (value == "auto" || std::ranges::count(usual, setting) > 0) continue;
    entries.push_back(
        fmt::format(R"("{0}": {2}{1}{2})", key, value, std::isalpha(value[0]) != 0 ? "\"" : ""));
  }
  return entries;
}

std::size_t games_listed_in(const GamesSpec& spec) {
  std::size_t listed = spec.list.size();
  for (const Games& other : spec.excluded) listed += games_listed_in(other.spec());
  return listed;
}

}  // namespace

Words games_keys() {
  Words keys;
  const GamesSpec any = {GameDistribution()};
  for_each_games_setting(any, [&](const char* key, auto&&...) { keys.emplace_back(key); });
  keys.insert(keys.end(), {kWeightsKey, kExcludeKey});
  return keys;
}

Games load_games(const std::string& text) {
  return read_games({.kind = Node::Kind::kText, .scalar = text});
}

Games read_games(const Node& node) {
  return reading(node, [](const Node& value) {
    return is_set_of_games(value) ? checked_games(spec_of_set(value), value)
                                  : Games(read_game(value));
  });
}

std::optional<GamesSpec> read_games_spec(const Node& node) {
  return reading(node, [](const Node& value) {
    return is_set_of_games(value) ? std::optional(spec_of_set(value)) : std::nullopt;
  });
}

void apply_games_setting(const Node& entry, GamesSpec& spec) {
  const bool is_auto = entry.is("auto");
  if (entry.key == kExcludeKey) {
    spec.excluded = is_auto ? std::vector<Games>() : read_excluded(entry);
  } else if (entry.key == kWeightsKey) {
    spec.weights.clear();
    if (is_auto) return;
    // From --set, a list is still text.
    const Node list =
        entry.scalar.starts_with('[') ? parse_document(entry.scalar, entry.source) : entry;
    for (Node weight : list.list()) {
      weight.key = kWeightsKey;
      spec.weights.push_back(weight.number(0, 1e12));
    }
    if (spec.weights.empty()) entry.refuse("there are no weights in this list");
  } else {
    bool is_known = false;
    const GamesSpec usual = {GameDistribution()};
    for_each_games_setting(spec, [&](const char* key, auto& field, const auto& allowed) {
      if (key != entry.key) return;
      is_known = true;
      for_each_games_setting(usual, [&](const char* other, const auto& value, const auto&) {
        if (other == entry.key) field = static_cast<std::decay_t<decltype(field)>>(value);
      });
      if (!is_auto) read_setting(entry, field, allowed);
    });
    if (is_known) return;
    entry.refuse(fmt::format("'{}' is for games that are drawn, and these are a list", entry.key));
  }
}

std::vector<IdleSetting> idle_settings(const GamesSpec& spec) {
  std::vector<IdleSetting> idle;
  const auto& games = spec.distribution;
  if (!games) return idle;
  if (games->min_side == games->max_side) {
    idle.push_back({"square_share", "min_side and max_side allow only one square board"});
  }
  if (games->max_side == 1) idle.push_back({"hole_share", "a board of one cell has no holes"});
  if (games->free_stones == 0) idle.push_back({"max_arrows", "free_stones is 0"});
  return idle;
}

Games games_with(GamesSpec spec, const Node& settings) {
  apply_settings(settings, spec);
  return checked_games(spec, settings);
}

std::vector<std::pair<std::string, std::string>> games_settings(const GamesSpec& spec) {
  std::vector<std::pair<std::string, std::string>> settings;
  for_each_games_setting(spec, [&](const char* key, const auto& field, const auto& allowed) {
    settings.emplace_back(key, setting_text(field, allowed));
  });
  if (!spec.distribution) {
    settings.emplace_back(kWeightsKey,
                          spec.weights.empty() ? "auto" : fmt::format("{}", spec.weights));
  }
  Words excluded;
  for (const Games& other : spec.excluded) excluded.push_back(games_to_json(other));
  settings.emplace_back(kExcludeKey,
                        excluded.empty() ? "auto" : fmt::format("[{}]", fmt::join(excluded, ", ")));
  return settings;
}

Words listed_games_json(const GamesSpec& spec) {
  // A document has room for few values, and a game that is a text counts as one.
  constexpr std::size_t kMostGamesAsValues = 8;
  Words list;
  for (const auto& game : spec.list) {
    list.push_back(game_to_json(game->spec()));
    if (games_listed_in(spec) > kMostGamesAsValues) {
      list.back() = nlohmann::json(list.back()).dump();
    }
  }
  return list;
}

std::string games_to_json(const Games& games) {
  if (games.is_one()) return game_to_json(games.home().spec());
  const Words list = listed_games_json(games.spec());
  Words entries = changed_settings(games.spec());
  entries.insert(entries.begin(),
                 fmt::format(R"("{}": {})", kGamesKey,
                             list.empty() ? fmt::format(R"("{}")", kAnyGame)
                                          : fmt::format("[{}]", fmt::join(list, ", "))));
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::string games_settings_json(const GamesSpec& spec) {
  GamesSpec alone = spec;
  alone.excluded.clear();
  return fmt::format("{{{}}}", fmt::join(changed_settings(alone), ", "));
}

bool spells_out_games(const Node& node) {
  if (node.kind == Node::Kind::kText) {
    return node.is(kAnyGame) || (node.scalar.starts_with('{') &&
                                 spells_out_games(parse_document(node.scalar, node.source)));
  }
  return std::ranges::all_of(node.items, [&](const Node& item) {
    const bool names_games =
        node.kind == Node::Kind::kList || item.key == kGamesKey || item.key == kExcludeKey;
    return !names_games || spells_out_games(item);
  });
}

}  // namespace boxilies
