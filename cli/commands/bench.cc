#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "agents/io/bot_file.h"
#include "agents/ops/row_ops.h"
#include "cli/bench/benchmark.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"
#include "train/config/config_file.h"

namespace boxilies::cli {
namespace {

BenchmarkSettings benchmark_settings_of(const Arguments& arguments) {
  BenchmarkSettings settings;
  std::vector<Node> documents;
  std::optional<NetworkShape> shape;
  if (const auto bot = arguments.text("--bot")) {
    settings.weights = load_bot(*bot);
    shape = settings.weights.shape;
    documents.push_back(
        parse_document("{\"game\": " + game_to_json(settings.weights.game) + "}", *bot));
  }
  for (const std::string& assignment : arguments.texts("--set")) {
    documents.push_back(parse_override(assignment));
  }
  if (const auto game = arguments.text("--game")) {
    documents.push_back(single_setting("game", *game, "--game"));
  }
  settings.config = read_config(documents, shape);
  std::vector<IdleSetting> idle = idle_settings(settings.config);
  for (const char* const key : {"seed", "threads", "time_limit", "checkpoints"}) {
    idle.push_back({key, "it is for a whole run, and no benchmark reads it"});
  }
  for (const char* const key : {"architecture", "width", "layers"}) {
    if (shape) idle.push_back({key, "the network is that of --bot"});
  }
  check_effects(documents, idle, std::array{fitting_config(documents, shape)}, print_note);
  if (!shape) {
    settings.weights = initial_weights(Game(settings.config.game), settings.config.network, 0);
  }
  settings.seconds = arguments.number("--seconds", 0.001, 3600).value_or(settings.seconds);
  settings.threads = arguments.whole_number("--threads", 2, kMaxThreads).value_or(settings.threads);
  settings.scale = arguments.whole_number("--scale", 2, 100).value_or(settings.scale);
  return settings;
}

void check_parts_use_options(const Arguments& arguments, const Words& parts,
                             const TrainConfig& config) {
  const auto all_are_among = [&](const Words& some) {
    return !parts.empty() && std::ranges::all_of(parts, [&](const std::string& part) {
      return std::ranges::count(some, part) > 0;
    });
  };
  const std::string mode = fmt::format("`{}`", fmt::join(parts, " "));
  Words on_one_thread = {"env", "network", "self-play", "scaling", "solve", "move", "growth"};
  if (config.device != Device::kCuda) on_one_thread.emplace_back("learner");
  if (all_are_among(on_one_thread)) refuse_options(arguments, mode, {"--threads"});
  if (all_are_among({"scaling"})) {
    refuse_options(arguments, mode + ", which takes five iterations", {"--seconds"});
  }
  for (const std::string& assignment : arguments.texts("--set")) {
    if (all_are_among({"env", "solve"}) && parse_override(assignment).items[0].key != "game") {
      refuse_options(arguments, mode + ", which needs only a game", {"--set"});
    }
  }
}

std::string figure_text(double value) {
  if (value >= 1e6) return fmt::format("{:.2f} M", value / 1e6);
  return value >= 1e4 ? fmt::format("{:.0f} k", value / 1e3) : fmt::format("{:.2f}", value);
}

int run_bench(const Arguments& arguments) {
  const BenchmarkSettings settings = benchmark_settings_of(arguments);
  std::vector<std::string> parts = arguments.texts("PART");
  if (arguments.has("--scale")) parts.emplace_back("growth");
  check_parts_use_options(arguments, parts, settings.config);
  const NetworkShape shape = settings.weights.shape;
  const SearchSettings& search = settings.config.self_play.search;
  const bool trained = arguments.has("--bot");

  std::string last_part;
  const auto print_text = [&](const Figure& figure) {
    if (last_part.empty()) {
      fmt::print(
          "{}, {}; {} network of {} x {}\nMedians, with the lowest and highest of five rounds. "
          "Per CPU second, but for `batching` and `threads`.\n",
          cpu_name(), simd_instruction_set(), trained ? "a trained" : "an untrained", shape.layers,
          shape.width);
    }
    if (std::exchange(last_part, figure.part) != figure.part) fmt::print("\n{}\n", figure.part);
    const auto [median, low, high] = figure.value;
    const std::string value = figure_text(median);
    fmt::print("  {:<48}{:>9} {}\n", figure.name, value,
               low == high ? figure.unit
                           : fmt::format("{:<15}{} to {}", figure.unit, figure_text(low),
                                         figure_text(high)));
    flush_output();
  };
  const auto print_object = [&](const Figure& figure) {
    print_json({{"part", figure.part},
                {"name", figure.name},
                {"value", figure.value.median},
                {"low", figure.value.low},
                {"high", figure.value.high},
                {"unit", figure.unit},
                {"cpu", cpu_name()},
                {"instruction_set", simd_instruction_set()},
                {"width", shape.width},
                {"layers", shape.layers},
                {"simulations", search.simulations},
                {"candidates", search.candidates},
                {"trained", trained}});
    flush_output();
  };
  run_benchmark(parts, settings,
                arguments.has("--json") ? FigurePrinter(print_object) : print_text);
  return kSuccess;
}

const bool kBenchAdded = add_command(
    {"bench",
     "Measure speeds",
     {{"PART", "",
       fmt::format("Any of {} (default: all but growth)", fmt::join(benchmark_parts(), ", ")),
       false, true},
      kGameOption,
      {"--bot", "BOT", "The network to measure (default: an untrained one)"},
      {"--set", "KEY=VALUE", "A training setting, such as simulations=64", false, true},
      {"--seconds", "S", "How long to measure each figure (default: 1)"},
      {"--threads", "N", "How many threads to compare with one (default: 2)"},
      {"--scale", "N", "Measure growth: time and memory at N times the usual sizes (default: 10)"},
      kJsonOption},
     run_bench});

}  // namespace
}  // namespace boxilies::cli
