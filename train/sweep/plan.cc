#include "train/sweep/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include "agents/io/bot_file.h"
#include "env/io/text.h"
#include "env/system/disk.h"
#include "train/config/config_file.h"
#include "train/config/recipe.h"
#include "train/run/open_run.h"

namespace boxilies {
namespace {

void check_variations(const SweepRequest& request) {
  double runs = request.seeds;
  for (const auto& [key, values] : request.variations) {
    const Place place = {"--vary " + in_quotes(key)};
    if (key == "seed") throw InputError("--seeds says how many seeds each setting gets", place);
    if (key == "threads") throw InputError("a run's bot doesn't depend on its threads", place);
    if (key == "checkpoints") {
      throw InputError("a run's bot doesn't depend on its checkpoints", place);
    }
    if (key == kModelOption && request.shared.make_backend) {
      throw InputError("--model would have no effect beside it", place);
    }
    if (values.empty()) throw InputError("it has no values", place);
    if (std::ranges::count(request.variations, key, &Variation::key) > 1) {
      throw InputError("it is given twice; list all its values in one", place);
    }
    runs *= static_cast<double>(values.size());
  }
  if (runs > kMostSweepRuns) {
    throw InputError(
        fmt::format("this is {} runs, and a sweep has at most {}", runs, kMostSweepRuns));
  }
}

std::vector<Setting> combinations(const std::vector<Variation>& variations) {
  std::vector<Setting> settings(1);
  for (const auto& [key, values] : variations) {
    for (const Setting& shorter : std::exchange(settings, {})) {
      for (const std::string& value : values) {
        settings.emplace_back(shorter).values.emplace_back(key, value);
      }
    }
  }
  return settings;
}

// A value may be a path, so whatever had to be changed in it shows in a checksum.
std::string folder_name(const Setting& setting, std::int64_t seed) {
  constexpr std::size_t kLongest = 200;
  std::string name;
  for (const auto& [key, value] : setting.values) name += fmt::format("{}-{}_", key, value);
  std::string plain = name.substr(0, kLongest);
  std::ranges::replace_if(
      plain,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '.' && letter != '_' && letter != '-';
      },
      '-');
  if (plain != name) plain += fmt::format("{:08x}_", checksum(name));
  return fmt::format("{}seed-{}", plain, seed);
}

Node config_file_of(const std::filesystem::path& run) {
  const std::filesystem::path path = run / kConfigFileName;
  return parse_document(read_file(path, kMaxDocumentBytes), path);
}

// Of one run for each of these settings, where format version 1 wrote any.
std::vector<TrainConfig> earlier_configs(const std::filesystem::path& sweep,
                                         const std::vector<Setting>& settings) {
  std::vector<TrainConfig> configs;
  std::set<std::string> unseen;
  const auto without_seed = [](const std::string& name) { return name.substr(0, name.rfind('-')); };
  for (const Setting& setting : settings) unseen.insert(without_seed(folder_name(setting, 0)));
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(sweep, missing)) {
    const std::string name = without_seed(entry.path().filename());
    if (!unseen.contains(name) || !std::filesystem::exists(entry.path() / kConfigFileName)) {
      continue;
    }
    const Node file = config_file_of(entry.path());
    if (!is_of_version_1(file)) continue;
    configs.push_back(read_config({&file, 1}));
    unseen.erase(name);
  }
  return configs;
}

// The recipes have changed since. Its new runs are compared with its old ones, so a sweep goes on
// with the defaults that it began with.
TrainRequest with_defaults_of(const std::vector<TrainConfig>& earlier, TrainRequest request) {
  if (earlier.empty()) return request;
  const TrainConfig config = config_of_new_run(request);
  std::vector<Node> given = request.overrides;
  if (request.config) given.push_back(load_config(*request.config));
  const auto is_given = [&](const std::string& key) {
    return std::ranges::any_of(given, [&](const Node& document) {
      return std::ranges::count(document.items, key, &Node::key) > 0;
    });
  };
  for (const TrainConfig& old : earlier) {
    const std::vector<SettingChange> changes = changes_between(old, config);
    if (!changes.empty() && (changes[0].key == "game" || changes[0].key == "architecture")) {
      continue;
    }
    for (const auto& [key, before, after] : changes) {
      if (key == "seed" || key == "threads" || is_given(key)) continue;
      request.overrides.push_back(single_setting(key, before, "the sweep's earlier runs"));
    }
    break;
  }
  return request;
}

// Resuming it would change its settings halfway.
void check_folder(const PlannedRun& run) {
  const std::filesystem::path& folder = *run.request.out;
  if (!std::filesystem::exists(folder / kConfigFileName)) return;
  const Node file = config_file_of(folder);
  std::vector<SettingChange> changes = changes_between(read_config({&file, 1}), run.config);
  std::erase_if(changes, [](const SettingChange& change) { return change.key == "threads"; });
  const std::filesystem::path initial = folder / kInitialBotFileName;
  if (std::filesystem::exists(initial) ? load_bot(initial) != run.request.initial_bot()
                                       : run.request.init.has_value()) {
    changes.push_back({"--init", "one start", "another"});
  }
  if (changes.empty() && run.request.make_backend &&
      std::filesystem::exists(folder / kBotFileName)) {
    // It refuses the weights of another model.
    run.request.make_backend(run.config.games, run.config.seed)
        ->adopt(load_bot(folder), run.config.games);
  }
  if (changes.empty()) return;
  throw InputError(
      fmt::format(
          "this run is of another sweep: {} would change from {} to {}; choose another --out",
          changes[0].key, changes[0].before, changes[0].after),
      {folder});
}

TrainRequest request_for(const SweepRequest& sweep, const Setting& setting) {
  TrainRequest request = sweep.shared;
  for (const auto& [key, value] : setting.values) {
    if (key == kModelOption) {
      request.make_backend = sweep.model_named(value);
    } else {
      request.overrides.push_back(single_setting(key, value, "--vary " + in_quotes(key)));
    }
  }
  return request;
}

// A key takes effect in the sweep if it does in any setting, so the others leave it out.
std::vector<TrainRequest> requests_for(const SweepRequest& sweep,
                                       const std::vector<Setting>& settings) {
  std::vector<TrainRequest> requests;
  std::vector<std::vector<IdleSetting>> idle;
  std::map<std::string, std::size_t> settings_where_idle;
  for (const Setting& setting : settings) {
    idle.push_back(idle_settings_of_new_run(requests.emplace_back(request_for(sweep, setting))));
    for (const IdleSetting& each : idle.back()) ++settings_where_idle[each.key];
  }
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (const IdleSetting& each : idle[i]) {
      if (settings_where_idle[each.key] == settings.size()) continue;
      requests[i].overrides.push_back(single_setting(each.key, "auto", "the sweep"));
    }
  }
  return requests;
}

// Whether they would train the same bot.
bool is_same_setting(const Setting& first, const Setting& second) {
  TrainConfig one = first.runs[0].config;
  TrainConfig other = second.runs[0].config;
  if (first.runs[0].request.make_backend) {
    const auto is_alike = [](const auto& value, const auto& its) {
      return value.first != kModelOption || value == its;
    };
    return one == other && std::ranges::equal(first.values, second.values, is_alike);
  }
  const std::array shapes = {one.network, other.network};
  other.network.width = one.network.width;
  for (TrainConfig* const config : {&one, &other}) {
    if (config->device == Device::kAuto) config->device = Device::kCpu;
    config->precision = precision_on(config->device, config->precision);
    int& openings = config->self_play.random_openings;
    openings = std::min(openings, most_random_openings(config->games, config->games.largest()));
  }
  // A network may round its width.
  const auto layout = [&](const NetworkShape& shape) {
    return architecture_of(shape).layout(one.games.home(), shape);
  };
  return one == other && layout(shapes[0]) == layout(shapes[1]);
}

void plan_runs(const SweepRequest& sweep, const TrainRequest& request, Setting& setting) {
  const TrainConfig config = config_of_new_run(request);
  for (int index = 0; index < sweep.seeds; ++index) {
    PlannedRun& run = setting.runs.emplace_back(PlannedRun{request, config});
    run.config.seed += index;
    run.request.overrides.push_back(
        single_setting("seed", std::to_string(run.config.seed), "--seeds"));
    run.request.out = *sweep.shared.out / folder_name(setting, run.config.seed);
    run.request.resume = RunFolder::holds_run(*run.request.out);
    check_folder(run);
  }
}

}  // namespace

Variation parse_variation(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("--vary {}: write it as key=a,b", in_quotes(text)));
  }
  Variation variation = {lower_case(trimmed(text.substr(0, equals)))};
  std::string value;
  int depth = 0;  // A game in braces has commas of its own, and so has a list.
  for (const char letter : text.substr(equals + 1) + ",") {
    if (letter == '{' || letter == '[') ++depth;
    if (letter == '}' || letter == ']') --depth;
    if (letter != ',' || depth > 0) {
      value += letter;
      continue;
    }
    if (!trimmed(value).empty()) variation.values.emplace_back(trimmed(value));
    value.clear();
  }
  if (depth > 0) {
    throw InputError(fmt::format("--vary {}: a brace or a bracket is not closed", in_quotes(text)));
  }
  return variation;
}

std::string Setting::name() const {
  Words parts;
  for (const auto& [key, value] : values) parts.push_back(fmt::format("{}={}", key, value));
  return parts.empty() ? "the config" : fmt::format("{}", fmt::join(parts, " "));
}

std::vector<Setting> plan_sweep(const SweepRequest& request) {
  if (!request.shared.out || request.shared.out->empty()) throw InputError("--out names no folder");
  if (RunFolder::holds_run(*request.shared.out)) {
    throw InputError("this folder holds a single run; choose another --out", {*request.shared.out});
  }
  check_variations(request);
  std::vector<Setting> settings = combinations(request.variations);
  const std::vector<TrainRequest> requests = requests_for(request, settings);
  const std::vector<TrainConfig> earlier = earlier_configs(*request.shared.out, settings);
  for (auto setting = settings.begin(); setting != settings.end(); ++setting) {
    plan_runs(request, with_defaults_of(earlier, requests[setting - settings.begin()]), *setting);
    const auto twin = std::find_if(settings.begin(), setting, [&](const Setting& other) {
      return is_same_setting(other, *setting);
    });
    if (twin != setting) {
      throw InputError(fmt::format("{} and {} are the same setting", in_quotes(twin->name()),
                                   in_quotes(setting->name())));
    }
  }
  return settings;
}

}  // namespace boxilies
