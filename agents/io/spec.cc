#include "agents/io/spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>
#include <vector>

#include "agents/io/bot_file.h"
#include "agents/players/baselines.h"
#include "agents/players/levels.h"
#include "env/base/error.h"
#include "env/io/document.h"
#include "env/io/text.h"
#include "env/system/thread_pool.h"

namespace boxilies {
namespace {

constexpr std::string_view kEnginePrefix = "engine:";
constexpr double kMostSeconds = 1e6;
// WebAssembly has addresses of 32 bits.
constexpr int kMostMegabytes = sizeof(std::size_t) > 4 ? 1 << 20 : 1536;

std::optional<PlayerKind> built_in_kind(std::string_view name) {
  if (name == "random") return PlayerKind::kRandom;
  if (name == "greedy") return PlayerKind::kGreedy;
  if (name == "perfect") return PlayerKind::kPerfect;
  if (level_named(name) != nullptr) return PlayerKind::kLevel;
  if (name.starts_with("rollout:")) return PlayerKind::kRollout;
  if (name == "alphabeta" || name.starts_with("alphabeta:")) return PlayerKind::kAlphaBeta;
  if (name == kMasterName) return PlayerKind::kBot;
  return std::nullopt;
}

// What can't be looked at counts too, so that opening it reports the cause.
bool is_path(const std::string& text) {
  std::error_code error;
  return std::filesystem::exists(text, error) || (error && error != std::errc::filename_too_long);
}

// The kind, and the length of the text before the options.
std::pair<std::optional<PlayerKind>, std::size_t> find_name(const std::string& text) {
  const std::size_t comma = std::min(text.find(','), text.size());
  if (!text.starts_with(kEnginePrefix)) return {built_in_kind(text.substr(0, comma)), comma};
  // A command may hold commas of its own.
  const std::size_t last = text.rfind(",seconds=");
  const bool is_option =
      last != std::string::npos && text.find_first_of(" ,'\"", last + 1) == std::string::npos;
  return {PlayerKind::kProgram, is_option ? last : text.size()};
}

[[noreturn]] void refuse_name(const std::string& name) {
  const Words names = {"random", "greedy",  "perfect",   "easy",     "medium",
                       "hard",   "careful", "alphabeta", kMasterName};
  const std::optional<std::string> nearest = nearest_word(name, names);
  throw InputError(fmt::format("{} is no player, bot file or run folder; {}", in_quotes(name),
                               nearest
                                   ? "did you mean " + in_quotes(*nearest) + "?"
                                   : fmt::format("the players are {}, rollout:N and engine:COMMAND",
                                                 fmt::join(names, ", "))));
}

int budget_of(const std::string& name, int most) {
  const std::size_t colon = name.find(':');
  if (colon == std::string::npos) return kDefaultNodes;
  const std::optional<std::int64_t> budget = parse_whole_number(name.substr(colon + 1));
  if (budget && *budget >= 1 && *budget <= most) return static_cast<int>(*budget);
  throw InputError(fmt::format("{}: N in {}:N is a number from 1 to {}", in_quotes(name),
                               name.substr(0, colon), most));
}

Words options_of(const PlayerSpec& spec) {
  switch (spec.kind) {
    case PlayerKind::kRandom:
    case PlayerKind::kGreedy:
      return {"endgame"};
    case PlayerKind::kProgram:
      return {"seconds"};
    case PlayerKind::kPerfect:
      return {"seconds", "memory"};
    case PlayerKind::kRollout:
    case PlayerKind::kAlphaBeta:
      return {"seconds", "endgame", "memory"};
    case PlayerKind::kLevel:  // Most are for the bot that it consults.
    case PlayerKind::kBot:
      break;
  }
  return {"simulations", "seconds", "endgame", "temperature", "threads", "memory"};
}

void check_key(const PlayerSpec& spec, const std::string& key) {
  const Words own = options_of(spec);
  if (std::ranges::count(own, key) > 0) return;
  const Words all = options_of({});
  const std::string list = fmt::format("it takes {}", fmt::join(own, ", "));
  if (std::ranges::count(all, key) > 0) {
    throw InputError(fmt::format("this player has no use for {}; {}", in_quotes(key), list));
  }
  const std::optional<std::string> nearest = nearest_word(key, all);
  throw InputError(fmt::format("unknown option {}; {}", in_quotes(key),
                               nearest ? "did you mean " + in_quotes(*nearest) + "?" : list));
}

void set_option(PlayerOptions& options, const Node& value) {
  if (value.key == "simulations") {
    options.simulations = static_cast<int>(value.whole_number(0, kMaxSimulations));
  } else if (value.key == "seconds") {
    options.seconds = value.number(1e-9, kMostSeconds);
  } else if (value.key == "temperature") {
    options.temperature = static_cast<float>(value.number(0, 100));
  } else if (value.key == "threads") {
    options.threads = static_cast<int>(value.whole_number(1, kMaxThreads));
  } else if (value.key == "memory") {
    options.memory_bytes = value.whole_number(1, kMostMegabytes) << 20;
    options.caps_threads = true;
  } else if (value.is("auto")) {
    options.endgame = kAutoEndgame;
  } else {
    options.endgame = static_cast<int>(value.whole_number(0, kMaxCells));
  }
}

}  // namespace

void apply_options(PlayerSpec& spec, std::string_view options) {
  std::set<std::string> given;
  for (const auto part : std::views::split(options, ',')) {
    const std::string_view option = trimmed({part.begin(), part.end()});
    if (option.empty()) continue;
    const std::size_t equals = option.find('=');
    const std::string key = lower_case(trimmed(option.substr(0, equals)));

    try {
      check_key(spec, key);
      if (equals == std::string::npos) throw InputError(fmt::format("write {0} as {0}=VALUE", key));
      if (!given.insert(key).second) throw InputError(in_quotes(key) + " is given twice");
      set_option(spec.options, {.kind = Node::Kind::kText,
                                .key = key,
                                .scalar = std::string(trimmed(option.substr(equals + 1)))});
    } catch (const InputError& error) {
      throw InputError(error.cause, {spec.name});
    }
  }
  spec.has_simulations = spec.has_simulations || given.contains("simulations");
  if (given.contains("seconds") && !given.contains("simulations")) {
    spec.options.simulations = kEndlessSimulations;
  }
}

PlayerSpec parse_player(const std::string& text, const PlayerOptions& shared) {
  // A path may hold commas.
  for (std::size_t end = text.size(); end != std::string::npos && end > 0;
       end = text.rfind(',', end - 1)) {
    if (!is_path(text.substr(0, end))) continue;
    PlayerSpec spec = {.name = text.substr(0, end), .options = shared};
    apply_options(spec, std::string_view(text).substr(end));
    return spec;
  }
  return parse_built_in(text, shared);
}

PlayerSpec parse_built_in(const std::string& text, const PlayerOptions& shared) {
  const auto [kind, length] = find_name(text);
  if (!kind) refuse_name(text.substr(0, length));
  PlayerSpec spec = {.kind = *kind, .name = text.substr(0, length), .options = shared};
  if (kind == PlayerKind::kRollout) spec.budget = budget_of(spec.name, kMaxSimulations);
  if (kind == PlayerKind::kAlphaBeta) spec.budget = budget_of(spec.name, kMaxNodes);
  apply_options(spec, std::string_view(text).substr(length));
  if (kind == PlayerKind::kProgram) spec.name.erase(0, kEnginePrefix.size());
  return spec;
}

bool searches_with_bot(const PlayerSpec& spec, const Game& game) {
  return spec.kind == PlayerKind::kBot ||
         (spec.kind == PlayerKind::kLevel && needs_bot(*level_named(spec.name), game));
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
    refuse_if(spec.has_simulations && options.simulations != kDefaultSimulations, "simulations",
              cause);
    refuse_if(options.temperature > 0, "temperature", cause);
    refuse_if(options.threads > 1, "threads", cause);
  }
}

}  // namespace boxilies
