#include "agents/io/spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <vector>

#include "agents/io/bot_file.h"
#include "agents/players/baselines.h"
#include "env/base/error.h"
#include "env/io/document.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

// A budget gives way to a clock.
int budget_or(const PlayerSpec& spec, int most) {
  return spec.options.seconds ? most : spec.budget;
}

const std::vector<PlayerType>& baselines() {
  static const std::vector<PlayerType> types = {
      {"random",
       {"endgame"},
       [](const PlayerSpec& /*spec*/, const Game& game) { return random_player(game); }},
      {"greedy",
       {"endgame"},
       [](const PlayerSpec& /*spec*/, const Game& game) { return greedy_player(game); }},
      {"perfect",
       {"seconds", "memory"},
       [](const PlayerSpec& spec, const Game& game) {
         SolverLimits limits = spec.options.solver_limits;
         limits.seconds = spec.options.seconds.value_or(limits.seconds);
         return perfect_player(game, limits, spec.options.solver_bytes());
       }},
      {"alphabeta",
       {"seconds", "endgame", "memory"},
       [](const PlayerSpec& spec, const Game& game) {
         return alpha_beta_player(game, budget_or(spec, kMaxNodes), spec.options);
       },
       kMaxNodes,
       kDefaultNodes},
      {"rollout",
       {"seconds", "endgame", "memory"},
       [](const PlayerSpec& spec, const Game& game) {
         return rollout_player(game, budget_or(spec, kEndlessSimulations), spec.options);
       },
       kMaxSimulations},
  };
  return types;
}

bool needs_budget(const PlayerType& type) { return type.most_budget > 0 && type.usual_budget == 0; }

const PlayerType* baseline_named(const std::string& name) {
  for (const PlayerType& type : baselines()) {
    if (name == type.name && !needs_budget(type)) return &type;
    if (name.starts_with(type.name + ":") && type.most_budget > 0) return &type;
  }
  return nullptr;
}

int budget_of(const PlayerType& type, const std::string& name) {
  if (name == type.name) return type.usual_budget;
  const std::optional<std::int64_t> budget = parse_whole_number(name.substr(type.name.size() + 1));
  if (budget && *budget >= 1 && *budget <= type.most_budget) return static_cast<int>(*budget);
  throw InputError(fmt::format("{}: N in {}:N is a number from 1 to {}", in_quotes(name), type.name,
                               type.most_budget));
}

std::optional<Level> level_of(const std::string& name) try {
  if (!name.starts_with(kLevelPrefix)) return level_named(name);
  const Node place = {
      .kind = Node::Kind::kText, .key = "level", .scalar = name.substr(kLevelPrefix.size())};
  return level_at(place.number(0, 1));
} catch (const InputError&) {
  throw InputError(in_quotes(name) + ": a level is a number from 0 to 1, as in level:0.35");
}

// The word that was most likely meant, else `list`.
std::string advice(const std::string& word, const Words& known, const std::string& list) {
  const std::optional<std::string> nearest = nearest_word(word, known);
  return nearest ? "did you mean " + in_quotes(*nearest) + "?" : list;
}

[[noreturn]] void refuse_name(const std::string& name) {
  Words names = {kMasterName, std::string(kCarefulName)};
  for (const NamedLevel& level : kLevels) names.emplace_back(level.name);
  names.push_back(std::string(kLevelPrefix) + "X");
  for (const PlayerType& type : baselines()) {
    names.push_back(type.name + (needs_budget(type) ? ":N" : ""));
  }
  const std::string list =
      fmt::format("the players are {} and engine:COMMAND", fmt::join(names, ", "));
  throw InputError(fmt::format("{} is no player, bot file or run folder; {}", in_quotes(name),
                               advice(name, names, list)));
}

void check_key(const PlayerSpec& spec, const std::string& key) {
  if (key == kModelOption && spec.kind == PlayerKind::kBot) return;
  const Words all = player_option_keys();
  // A level takes them for the bot that it consults.
  const Words& own = spec.type != nullptr ? spec.type->options : all;
  if (std::ranges::count(own, key) > 0) return;
  const std::string list = fmt::format("it takes {}", fmt::join(own, ", "));
  if (std::ranges::count(all, key) > 0 || key == kModelOption) {
    throw InputError(fmt::format("this player has no use for {}; {}", in_quotes(key), list));
  }
  throw InputError(fmt::format("unknown option {}; {}", in_quotes(key), advice(key, all, list)));
}

double value_of(const PlayerOption& option, std::string_view text) {
  const Node node = {
      .kind = Node::Kind::kText, .key = std::string(option.key), .scalar = std::string(text)};
  const auto [least, most] = option.range;
  if (option.type == PlayerOption::kWord) return node.one_of(option.words);
  if (option.type == PlayerOption::kNumber) return node.number(least, most);
  if (option.type == PlayerOption::kCellsOrAuto && node.is("auto")) return kAutoEndgame;
  return static_cast<double>(node.whole_number(std::llround(least), std::llround(most)));
}

// Of a setting of the search. Null if it has an effect.
const char* why_idle(const std::string& key, const PlayerOptions& options) {
  const SearchSettings search = options.searching(playing_settings(options.simulations));
  const bool is_gumbel = search.selection == Selection::kGumbel;
  if (options.simulations == 0) return "with 0 simulations nothing is searched";
  if (key == "candidates" || key == "c_scale") {
    return is_gumbel ? nullptr : "it belongs to search=gumbel";
  }
  if (is_gumbel && (key == "c_puct" || key.starts_with("noise_"))) {
    return "it belongs to search=puct";
  }
  return key == "noise_concentration" && !search.explores ? "there is no noise_share" : nullptr;
}

}  // namespace

PlayerSpec parse_built_in(const std::string& text, const PlayerOptions& shared) {
  PlayerSpec spec = {.name = text.substr(0, text.find(',')), .options = shared};
  spec.type = baseline_named(spec.name);
  if (spec.type != nullptr) {
    spec.kind = PlayerKind::kBaseline;
    spec.budget = budget_of(*spec.type, spec.name);
  } else if (const std::optional<Level> level = level_of(spec.name)) {
    spec.kind = PlayerKind::kLevel;
    spec.level = *level;
  } else if (spec.name != kMasterName) {
    refuse_name(spec.name);
  }
  apply_options(spec, std::string_view(text).substr(spec.name.size()));
  return spec;
}

Words player_option_keys() {
  Words keys;
  for (const PlayerOption& option : player_options()) keys.emplace_back(option.key);
  return keys;
}

bool is_player_option(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string key = lower_case(trimmed(text.substr(0, equals)));
  return equals != std::string::npos &&
         (key == kModelOption || std::ranges::count(player_option_keys(), key) > 0);
}

void apply_options(PlayerSpec& spec, std::string_view options) try {
  std::set<std::string> seen;
  for (const auto part : std::views::split(options, ',')) {
    const std::string_view option = trimmed({part.begin(), part.end()});
    if (option.empty()) continue;
    if (spec.name.starts_with(kLevelPrefix) && parse_whole_number(option)) {
      throw InputError("write a level with a point, as in level:0.35");
    }
    const std::size_t equals = option.find('=');
    const std::string key = lower_case(trimmed(option.substr(0, equals)));
    check_key(spec, key);
    if (equals == std::string::npos) throw InputError(fmt::format("write {0} as {0}=VALUE", key));
    if (!seen.insert(key).second) throw InputError(in_quotes(key) + " is given twice");
    const std::string_view value = trimmed(option.substr(equals + 1));
    if (key != kModelOption) {
      spec.options.set(key, value_of(player_option(key), value));
    } else if (value.empty()) {
      throw InputError("write model as model=FILE.py:NAME");
    } else {
      spec.model = value;
    }
  }
} catch (const InputError& error) {
  throw InputError(error.cause, {spec.name});
}

std::string format_options(const GivenOptions& options) {
  Words parts;
  for (const auto& [key, value] : options) {
    const PlayerOption& option = player_option(key);
    if (option.type == PlayerOption::kWord) {
      parts.push_back(key + "=" + option.words[static_cast<int>(value)]);
    } else {
      const bool is_auto = option.type == PlayerOption::kCellsOrAuto && value == kAutoEndgame;
      parts.push_back(is_auto ? key + "=auto" : fmt::format("{}={}", key, value));
    }
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

bool searches_with_bot(const PlayerSpec& spec, const Game& game) {
  return spec.kind == PlayerKind::kBot ||
         (spec.kind == PlayerKind::kLevel && needs_bot(spec.level, game));
}

void check_options(const PlayerSpec& spec, const Game& game) {
  const PlayerOptions& options = spec.options;
  const auto refuse_if = [&](bool is_given, const char* key, const char* cause) {
    if (!is_given) return;
    throw InputError(fmt::format("'{}' would have no effect, as {}", key, cause), {spec.name});
  };
  const bool is_timed = options.seconds && options.endgame.value_or(0) == 0;
  if (searches_with_bot(spec, game)) {
    const char* const cause = "with 0 simulations nothing is searched";
    refuse_if(options.simulations == 0 && options.threads > 1, "threads", cause);
    refuse_if(options.simulations == 0 && is_timed, "seconds", cause);
  } else if (spec.kind == PlayerKind::kLevel) {
    const char* const cause = "this level consults no bot in this game";
    refuse_if(is_timed, "seconds", cause);
    refuse_if(options.given.contains("simulations") && options.simulations != kDefaultSimulations,
              "simulations", cause);
    refuse_if(options.temperature > 0, "temperature", cause);
    refuse_if(options.threads > 1, "threads", cause);
  }
  for (const auto& [key, value] : options.given) {
    if (!player_option(key).is_of_search()) continue;
    const char* const cause = searches_with_bot(spec, game)
                                  ? why_idle(key, options)
                                  : "this level consults no bot in this game";
    refuse_if(cause != nullptr, key.c_str(), cause);
  }
  // Such a search goes on from the last one, for as long as it may.
  const SearchSettings search = options.searching(playing_settings(options.simulations));
  if ((options.seconds || options.threads > 1) &&
      (search.selection == Selection::kGumbel || search.explores)) {
    throw InputError("seconds and threads need search=puct without noise", {spec.name});
  }
}

}  // namespace boxilies
