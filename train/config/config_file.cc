#include "train/config/config_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <functional>
#include <ranges>

#include "agents/io/tensor_file.h"
#include "env/base/error.h"
#include "env/io/game_file.h"
#include "env/io/games_file.h"
#include "env/io/presets.h"
#include "env/io/setting_text.h"
#include "env/io/text.h"
#include "env/system/thread_pool.h"
#include "train/config/player_names.h"
#include "train/config/recipe.h"

namespace boxilies {
namespace {

constexpr const char* kGameKey = "game";
constexpr const char* kArchitectureKey = "architecture";
constexpr const char* kSymmetricKey = "symmetric";
constexpr const char* kValueWeightKey = "value_weight";
constexpr const char* kVersionKey = "format_version";

Words architecture_words() {
  Words words = architecture_names();
  words.emplace_back(kModelArchitecture);
  return words;
}

// A config has a seed of its own.
constexpr const char* kGameSeedKey = "game_seed";
std::string config_key_of(const std::string& games_key) {
  return games_key == "seed" ? kGameSeedKey : games_key;
}

// The entry as a set of games has it. Nothing if it is not about the set.
std::optional<Node> as_games_setting(Node entry) {
  if (std::ranges::count(games_keys(), entry.key, config_key_of) == 0) return std::nullopt;
  if (entry.key == kGameSeedKey) entry.key = "seed";
  return entry;
}

// Calls visit(key, field, what it may be) for each setting but those of the games. Reading, writing
// and comparing all go by this one list.
template <typename Config, typename Visit>
void for_each_setting(Config& config, const Visit& visit) {
  visit("seed", config.seed, Range{0, 0x1p63 - 1024});
  // A user's model has its own shape, device and arithmetic.
  const bool is_built_in = find_architecture(config.network.architecture) != nullptr;
  visit("threads", config.threads, Range{1, kMaxThreads});
  if (is_built_in) {
    visit("device", config.device, Words{"auto", "cpu", "cuda"});
    visit("precision", config.precision, Words{"auto", "float32", "bfloat16"});
    visit("evaluator", config.evaluator, Words{"kernel", "libtorch"});
  }
  visit("iterations", config.iterations, Range{2, 999'999});
  visit("games_per_iteration", config.games_per_iteration, Range{1, 1e6});
  visit("time_limit", config.time_limit, Range{0, 1e9});
  visit("checkpoints", config.checkpoints, Range{1, 1000});

  visit("random_openings", config.self_play.random_openings, Range{0, kMaxCells});
  visit("short_openings", config.self_play.short_openings, Range{0, 1});
  visit("td_lambda", config.self_play.td_lambda, Range{0, 1});
  for_each_search_setting(config.self_play.search, visit);
  visit("opponents", config.opponents.names, PlayerNames());
  visit("opponent_share", config.opponents.share, Range{0, 1});
  visit("teacher", config.teacher, PlayerNames());
  visit(kArchitectureKey, config.network.architecture, architecture_words());
  if (is_built_in) {
    visit("width", config.network.width, Range{1, kMaxWidth});
    visit("layers", config.network.layers, Range{0, kMaxLayers});
    visit(kSymmetricKey, config.network.symmetric, Words{"false", "true"});
  }
  visit("batch_size", config.batch_size, Range{1, 1 << 20});
  visit("learning_rate", config.learning_rate, Range{1e-9, 1e9});
  visit("weight_decay", config.weight_decay, Range{0, 10});
  if (is_built_in) visit(kValueWeightKey, config.value_weight, Range{0, 100});
  visit("reuse", config.reuse, Range{0.01, 1000});
  visit("replay_size", config.replay_size, Range{1, 1e8});
  if (!is_built_in) {
    visit("loss", config.loss, Words{"default", "own"});
    visit("scheduler", config.scheduler, Words{"default", "own"});
  }
}

using boxilies::read_setting;
using boxilies::setting_text;

void read_setting(const Node& node, Device& field, const Words& words) {
  for (int gpu = 0; gpu < kMaxGpus; ++gpu) {
    field = static_cast<Device>(static_cast<int>(Device::kCuda) + gpu);
    if (node.is(fmt::format("cuda:{}", gpu))) return;
  }
  field = static_cast<Device>(node.one_of(words));
}

void read_setting(const Node& node, std::string& field, const Words& words) {
  field = words[node.one_of(words)];
}

std::string setting_text(Device field, const Words& /*words*/) { return device_name(field); }
std::string setting_text(const std::string& field, const Words& /*words*/) { return field; }

std::vector<std::pair<std::string, std::string>> settings_as_text(const TrainConfig& config) {
  std::vector<std::pair<std::string, std::string>> settings;
  for_each_setting(config, [&](const char* key, const auto& field, const auto& allowed) {
    settings.emplace_back(key, setting_text(field, allowed));
  });
  if (config.games.is_one()) return settings;
  for (const auto& [key, text] : games_settings(config.games.spec())) {
    settings.emplace_back(config_key_of(key), text);
  }
  return settings;
}

const Node* last_entry(std::span<const Node> documents, const std::string& key) {
  const Node* last = nullptr;
  for (const Node& document : documents) {
    for (const Node& entry : document.items) last = entry.key == key ? &entry : last;
  }
  return last;
}

// Whether the entry gives its setting the value that it has in `config`.
bool is_as_in(const Node& entry, TrainConfig config) {
  if (const std::optional<Node> setting = as_games_setting(entry)) {
    GamesSpec changed = config.games.spec();
    apply_games_setting(*setting, changed);
    return games_settings(changed) == games_settings(config.games.spec());
  }
  bool is_same = false;
  for_each_setting(config, [&](const char* key, auto field, const auto& allowed) {
    if (key != entry.key) return;
    const auto usual = field;
    read_setting(entry, field, allowed);
    is_same = field == usual;
  });
  return is_same;
}

// Nothing for one game. A file that is called `any` is still a file, but for a run's own config.
std::optional<GamesSpec> spec_of(const Node& document, const Node& game) {
  return game.is(kAnyGame) && is_run_config(document) ? GamesSpec{GameDistribution()}
                                                      : read_games_spec(game);
}

Games games_of(std::span<const Node> documents) {
  std::size_t first = documents.size();
  const Node* game = nullptr;
  while (game == nullptr && first > 0) game = last_entry(documents.subspan(--first, 1), kGameKey);
  std::optional<GamesSpec> spec = game != nullptr ? spec_of(documents[first], *game) : std::nullopt;
  // A set that comes with its keys overrides earlier ones.
  for (const Node& document :
       documents.subspan(spec && game->kind == Node::Kind::kMap ? first : 0)) {
    for (const Node& entry : document.items) {
      const std::optional<Node> setting = as_games_setting(entry);
      if (setting && !spec) {
        entry.refuse(fmt::format("'{}' is for a set of games, so it needs {}", entry.key,
                                 entry.key == "weights" ? "a list as `game`" : "`game: any`"));
      }
      if (setting) apply_games_setting(*setting, *spec);
    }
  }
  if (!spec) return game != nullptr ? read_games(*game) : Games();
  for (const IdleSetting& idle : idle_settings(*spec)) {
    apply_games_setting(single_setting(idle.key, "auto", "").items[0], *spec);
  }
  try {
    return Games(*spec);
  } catch (const SettingError& error) {
    refuse_at_setting(documents, error);
    game->refuse(error.cause);
  }
}

// None if the recipe is to choose.
std::optional<std::string> architecture_in(std::span<const Node> documents, const Games& games,
                                           const std::optional<NetworkShape>& initial_shape) {
  const Node* const named = last_entry(documents, kArchitectureKey);
  // In format version 1, a run's config leaves out the first architecture.
  if (named == nullptr && std::ranges::any_of(documents, is_run_config)) {
    return architecture_names().front();
  }
  std::string teacher;
  if (const Node* const entry = last_entry(documents, "teacher");
      entry != nullptr && !entry->is("auto")) {
    read_setting(*entry, teacher, PlayerNames());
  }
  // A preset knows nothing of a bot to start from, of drawn games or of a teacher.
  const bool gives_way =
      named == nullptr || named->is("auto") ||
      (is_preset(*named) && (initial_shape || !games.is_one() || !teacher.empty()));
  if (!gives_way) return architecture_words()[named->one_of(architecture_words())];
  if (initial_shape) return initial_shape->architecture;
  if (teacher.empty()) return std::nullopt;
  return *std::ranges::find_if(architecture_names(), plays_any_game);
}

TrainConfig with_settings(TrainConfig config, std::span<const Node> documents,
                          const std::vector<IdleSetting>& left_out) {
  for_each_setting(config, [&](const char* key, auto& field, const auto& allowed) {
    if (std::ranges::count(left_out, key, &IdleSetting::key) > 0) return;
    const auto fitting = field;
    // An overridden value is read too, so that a fault in it doesn't pass unseen.
    for (const Node& document : documents) {
      const Node* const entry = last_entry({&document, 1}, key);
      // The fitting config has a preset's architecture already, where that holds.
      if (entry == nullptr || (is_preset(document) && entry->key == kArchitectureKey)) continue;
      field = fitting;
      if (!entry->is("auto")) read_setting(*entry, field, allowed);
    }
  });
  return config;
}

// The version comes first, because a newer file may well have keys that this release lacks.
void check_keys(const Node& document) {
  if (const Node* const entry = last_entry({&document, 1}, kVersionKey)) {
    if (const auto version = entry->whole_number(1, INT_MAX); version > kRunFormatVersion) {
      entry->refuse(newer_version_text(version, kRunFormatVersion));
    }
  }
  Words keys = {kVersionKey, kGameKey};
  for (const auto& [key, text] : settings_as_text({})) keys.push_back(key);
  std::ranges::transform(games_keys(), std::back_inserter(keys), config_key_of);
  keys.insert(keys.end(), {"loss", "scheduler"});
  for (const char* const key : {"board", "stones"}) {
    if (const Node* const entry = last_entry({&document, 1}, key)) {
      entry->refuse(fmt::format(
          "unknown key '{}'; it belongs in a game file, which is given with --game or `game:`",
          key));
    }
  }
  document.entries(keys);
}

}  // namespace

Node single_setting(const std::string& key, const std::string& value, const std::string& source) {
  const Node entry{.kind = Node::Kind::kText, .source = source, .key = key, .scalar = value};
  return {.kind = Node::Kind::kMap, .source = source, .items = {entry}};
}

Node parse_override(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("--set {}: write it as key=value", in_quotes(assignment)));
  }
  return single_setting(lower_case(trimmed(assignment.substr(0, equals))),
                        std::string(trimmed(assignment.substr(equals + 1))),
                        "--set " + in_quotes(assignment));
}

void apply_settings(const Node& document, TrainConfig& config) {
  for_each_setting(config, [&](const char* key, auto& field, const auto& allowed) {
    const Node* const entry = last_entry({&document, 1}, key);
    if (entry != nullptr && !entry->is("auto")) read_setting(*entry, field, allowed);
  });
}

TrainConfig fitting_config(std::span<const Node> documents,
                           const std::optional<NetworkShape>& initial_shape) {
  for (const Node& document : documents) check_keys(document);
  Games games = games_of(documents);
  const auto architecture = architecture_in(documents, games, initial_shape);
  // A built-in network sees no frame.
  if (!games.is_one() && architecture != kModelArchitecture) games = games.in({0, 0, 0});
  TrainConfig config =
      recipe_for(games, architecture, initial_shape && architecture == initial_shape->architecture);
  config.network = initial_shape.value_or(config.network);
  config.evaluator = usual_evaluator(with_settings(config, documents, {}).device);
  // A run whose config lacks one of these keys began with this value, and goes on with it.
  const auto is_lacking = [&](const char* key) {
    return last_entry(documents, key) == nullptr && std::ranges::any_of(documents, is_run_config);
  };
  if (is_lacking(kValueWeightKey)) config.value_weight = kUsualValueWeight;
  if (is_lacking(kSymmetricKey)) config.network.symmetric = false;
  return config;
}

TrainConfig read_config(std::span<const Node> documents,
                        const std::optional<NetworkShape>& initial_shape) {
  const TrainConfig fitting = fitting_config(documents, initial_shape);
  for (const char* const key : {"loss", "scheduler"}) {
    const Node* const entry = last_entry(documents, key);
    if (entry != nullptr && fitting.network.architecture != kModelArchitecture) {
      entry->refuse(fmt::format("'{}' is for a model of your own", key));
    }
  }
  return with_settings(fitting, documents, idle_settings(with_settings(fitting, documents, {})));
}

void check_effects(std::span<const Node> documents, std::span<const IdleSetting> idle,
                   std::span<const TrainConfig> usual, const Notice& notice) {
  for (const auto& [key, cause] : idle) {
    const auto document = std::find_if(
        documents.rbegin(), documents.rend(),
        [&, &wanted = key](const Node& each) { return last_entry({&each, 1}, wanted) != nullptr; });
    if (document == documents.rend() || is_preset(*document)) continue;
    const Node& entry = *last_entry({&*document, 1}, key);
    if (entry.is("auto") || std::ranges::any_of(usual, std::bind_front(is_as_in, entry))) continue;
    const std::string message = fmt::format("'{}' would have no effect, as {}", key, cause);
    if (!is_of_version_1(*document)) entry.refuse(message);
    notice(InputError(message, {entry.source, entry.line}).what());
  }
}

SelfPlaySettings read_self_play_settings(const Node& document, bool explores) {
  Words keys = {kGameKey, "random_openings", "short_openings", "td_lambda"};
  const SearchSettings any;
  for_each_search_setting(any, [&](const char* key, auto&&...) { keys.emplace_back(key); });
  document.entries(keys);
  const std::array documents = {document,
                                single_setting(kArchitectureKey, architecture_names().front(), "")};
  TrainConfig config = read_config(documents);
  config.self_play.search.explores = explores;
  check_effects(documents, idle_settings(config), std::array{fitting_config(documents)}, nullptr);
  return config.self_play;
}

void refuse_at_setting(std::span<const Node> documents, const SettingError& error) {
  for (const Node& document : std::views::reverse(documents)) {
    for (const std::string& key : error.keys) {
      if (const Node* const entry = last_entry({&document, 1}, key)) entry->refuse(error.cause);
    }
  }
}

bool spells_out_its_games(const Node& document) {
  return std::ranges::all_of(document.items, [](const Node& entry) {
    return (entry.key != kGameKey && entry.key != "exclude") ||
           (entry.key != kGameKey && entry.is("auto")) || spells_out_games(entry);
  });
}

bool is_run_config(const Node& document) {
  return last_entry({&document, 1}, kVersionKey) != nullptr;
}

bool is_of_version_1(const Node& document) {
  const Node* const version = last_entry({&document, 1}, kVersionKey);
  return version != nullptr && version->is("1");
}

std::string config_to_yaml(const TrainConfig& config) {
  std::string yaml = fmt::format("{}: {}\n", kVersionKey, kRunFormatVersion);
  std::vector<IdleSetting> idle = idle_settings(config);
  // So that it follows the device, if the run is resumed on another.
  if (config.evaluator == usual_evaluator(config.device)) idle.push_back({"evaluator"});
  for (const auto& [key, text] : settings_as_text(config)) {
    yaml += fmt::format("{}: {}\n", key,
                        std::ranges::count(idle, key, &IdleSetting::key) > 0 ? "auto" : text);
  }
  if (config.games.spec().distribution) return yaml + fmt::format("{}: {}\n", kGameKey, kAnyGame);
  yaml += fmt::format("{}:\n", kGameKey);
  if (!config.games.is_one()) {
    for (const std::string& game : listed_games_json(config.games.spec())) {
      yaml += "  - " + game + "\n";
    }
    return yaml;
  }
  const std::string game = game_to_yaml(config.games.home().spec());
  for (const std::string_view line : split_lines(game)) {
    if (!line.empty()) yaml += fmt::format("  {}\n", line);
  }
  return yaml;
}

std::vector<SettingChange> changes_between(const TrainConfig& before, const TrainConfig& after) {
  std::vector<SettingChange> changes;
  if (GamesSpec{.list = before.games.spec().list} != GamesSpec{.list = after.games.spec().list} ||
      before.games.home().spec() != after.games.home().spec() ||
      before.games.is_one() != after.games.is_one()) {
    return {{kGameKey, "the run's own", "another"}};
  }
  if (before.network.architecture != after.network.architecture) {
    return {{kArchitectureKey, before.network.architecture, after.network.architecture}};
  }
  const auto old_settings = settings_as_text(before);
  const auto new_settings = settings_as_text(after);
  for (std::size_t i = 0; i < old_settings.size(); ++i) {
    const auto& [key, text] = old_settings[i];
    if (text != new_settings[i].second) changes.push_back({key, text, new_settings[i].second});
  }
  return changes;
}

}  // namespace boxilies
