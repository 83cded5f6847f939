#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "agents/io/bot_file.h"
#include "agents/ops/row_ops.h"
#include "cli/bench/benchmark.h"
#include "cli/command.h"
#include "env/io/game_file.h"
#include "env/system/thread_pool.h"
#include "train/config/config_file.h"

namespace boxilies::cli {
namespace {

std::string figure_text(double value) {
  if (value >= 1e6) return fmt::format("{:.2f} M", value / 1e6);
  return value >= 1e4 ? fmt::format("{:.0f} k", value / 1e3) : fmt::format("{:.2f}", value);
}

class BenchCommand : public Command {
 public:
  explicit BenchCommand(CLI::App& parser) : Command(parser) {
    add_list(
        "PART", "", parts_,
        fmt::format("Any of {} (default: all but growth)", fmt::join(benchmark_parts(), ", ")));
    add_text("--game", "GAME", game_name_,
             "A preset or a game file (default: the bot's own game, else standard)");
    add_text("--bot", "BOT", bot_, "The network to measure (default: an untrained one)");
    add_list("--set", "KEY=VALUE", assignments_, "A training setting, such as simulations=64");
    add_number("--seconds", "S", settings_.seconds, 0.001, 3600.0,
               "How long to measure each figure");
    add_number("--threads", "N", settings_.threads, 2, kMaxThreads,
               "How many threads to compare with one");
    add_number("--scale", "N", settings_.scale, 2, 100,
               "Measure growth: time and memory at N times the usual sizes");
    add_json();
  }

  int run() override {
    read_settings();
    if (has("--scale")) parts_.emplace_back("growth");
    check_parts_use_options();
    const NetworkShape shape = settings_.weights.shape;
    const SearchSettings& search = settings_.config.self_play.search;
    const bool trained = bot_.has_value();

    std::string last_part;
    const auto print_text = [&](const Figure& figure) {
      if (last_part.empty()) {
        fmt::print(
            "{}, {}; {} network of {} x {}\nMedians, with the lowest and highest of five rounds. "
            "Per CPU second, but for `batching` and `threads`.\n",
            cpu_name(), simd_instruction_set(), trained ? "a trained" : "an untrained",
            shape.layers, shape.width);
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
    run_benchmark(parts_, settings_, json_ ? FigurePrinter(print_object) : print_text);
    return kSuccess;
  }

 private:
  void read_settings() {
    std::vector<Node> documents;
    std::optional<NetworkShape> shape;
    if (bot_) {
      settings_.weights = load_bot(*bot_);
      shape = settings_.weights.shape;
      documents.push_back(
          parse_document("{\"game\": " + game_to_json(settings_.weights.game) + "}", *bot_));
    }
    for (const std::string& assignment : assignments_) {
      documents.push_back(parse_override(assignment));
    }
    if (game_name_) documents.push_back(single_setting("game", *game_name_, "--game"));
    settings_.config = read_config(documents, shape);
    std::vector<IdleSetting> idle = idle_settings(settings_.config);
    for (const char* const key : {"seed", "threads", "time_limit", "checkpoints"}) {
      idle.push_back({key, "it is for a whole run, and no benchmark reads it"});
    }
    for (const char* const key : {"architecture", "width", "layers", "symmetric"}) {
      if (shape) idle.push_back({key, "the network is that of --bot"});
    }
    check_effects(documents, idle, std::array{fitting_config(documents, shape)}, print_note);
    if (!shape) {
      settings_.weights =
          initial_weights(settings_.config.games.home(), settings_.config.network, 0);
    }
  }

  void check_parts_use_options() const {
    const auto all_are_among = [&](const Words& some) {
      return !parts_.empty() && std::ranges::all_of(parts_, [&](const std::string& part) {
        return std::ranges::count(some, part) > 0;
      });
    };
    const std::string mode = fmt::format("`{}`", fmt::join(parts_, " "));
    Words on_one_thread = {"env", "network", "self-play", "scaling", "solve", "move", "growth"};
    if (!is_gpu(settings_.config.device)) on_one_thread.emplace_back("learner");
    if (all_are_among(on_one_thread)) refuse(mode, {"--threads"});
    if (all_are_among({"scaling"})) {
      refuse(mode + ", which takes five iterations", {"--seconds"});
    }
    for (const std::string& assignment : assignments_) {
      if (all_are_among({"env", "solve"}) && parse_override(assignment).items[0].key != "game") {
        refuse(mode + ", which needs only a game", {"--set"});
      }
    }
  }

  Words parts_;
  Words assignments_;
  std::optional<std::string> game_name_;
  std::optional<std::string> bot_;
  BenchmarkSettings settings_;
};

const bool kBenchAdded = add_command<BenchCommand>("bench", "Measure speeds");

}  // namespace
}  // namespace boxilies::cli
