#include <fmt/format.h>

#include "agents/io/names.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/system/disk.h"
#include "evaluate/design/text.h"
#include "evaluate/report/json.h"

namespace boxilies::cli {
namespace {

constexpr const char* kSuggestionsFolder = "designs";
constexpr const char* kCensusFile = "all-sets.csv";

double time_limit_of(const Arguments& arguments, double usual) {
  return arguments.number("--time-limit", 0.01, 1e9).value_or(usual);
}

int games_of(const Arguments& arguments, int usual) {
  return arguments.whole_number("--games", 2, kMostDesignGames).value_or(usual);
}

std::filesystem::path out_of(const Arguments& arguments, const char* usual) {
  const std::filesystem::path path = arguments.text("--out").value_or(usual);
  if (path.empty()) throw InputError("--out needs a path");
  return path;
}

void print_verdict(const Arguments& arguments, const Game& game) {
  refuse_options(arguments, "a verdict; it needs --suggest", {"--holes", "--unequal", "--tries"});
  refuse_options(arguments, "a verdict; it needs --suggest or --all-sets", {"--out"});
  DesignOptions options;
  options.seconds = time_limit_of(arguments, options.seconds);
  options.games = games_of(arguments, options.games);
  if (arguments.has("--bot")) {
    const PlayerSpec hard = parse_built_in("hard", player_options_of(arguments));
    const Weights bot = bot_of(hard);
    make_player(hard, game, bot);  // Refuses a bot that can't play the game, before the work.
    options.expert = [=](const CancelCheck& check_cancelled) {
      PlayerSpec limited = hard;
      limited.options.solver_limits.check_cancelled = check_cancelled;
      return make_player(limited, game, bot);
    };
  } else {
    refuse_options(arguments, "a verdict without --bot", {"--simulations"});
  }
  const Verdict verdict = judge_design(game, options, execution_of(arguments));
  print_result(arguments, json_of(game, verdict), text_of(game, verdict));
}

void print_suggestions(const Arguments& arguments, const Game& game) {
  refuse_options(arguments, "--suggest", {"--all-sets", "--bot", "--simulations"});
  SuggestOptions options = {.holes = arguments.has("--holes"),
                            .unequal = arguments.has("--unequal")};
  options.seconds = time_limit_of(arguments, options.seconds);
  options.games = games_of(arguments, options.games);
  options.tries = arguments.whole_number("--tries", 1, 1'000'000).value_or(options.tries);
  const std::filesystem::path folder = out_of(arguments, kSuggestionsFolder);
  check_writable_folder(folder);
  Suggestions suggestions = suggest_designs(game, options, execution_of(arguments));
  save_suggestions(suggestions, folder);
  print_result(arguments, json_of(suggestions), text_of(suggestions));
}

void print_census(const Arguments& arguments, const Game& game) {
  refuse_options(
      arguments, "--all-sets",
      {"--holes", "--unequal", "--tries", "--games", "--bot", "--simulations", "--deal"});
  if (arguments.seed() != 0) {
    refuse_options(arguments, "--all-sets, which draws nothing", {"--seed"});
  }
  CensusOptions options;
  options.notice = print_note;
  options.seconds = time_limit_of(arguments, options.seconds);
  options.progress = [](int solved, int sets) {
    report_progress(fmt::format("{} of {} sets", solved, sets));
  };
  const std::filesystem::path path = out_of(arguments, kCensusFile);
  const Census census = take_census(game, path, options, execution_of(arguments));
  Json json = {{"file", path.string()}};
  json.update(json_of(census));
  print_result(arguments, json, text_of(census) + "The rows are in " + path.string() + "\n");
}

int run_design(const Arguments& arguments) {
  Game game = game_for(arguments.text("--game"), {}, player_options_of(arguments));
  if (const auto deal = deal_of(arguments, game).asked) game = game.dealt(*deal);
  if (arguments.has("--suggest")) {
    print_suggestions(arguments, game);
  } else if (arguments.has("--all-sets")) {
    print_census(arguments, game);
  } else {
    print_verdict(arguments, game);
  }
  return kSuccess;
}

const bool kDesignAdded = add_command(
    {"design",
     "Say whether a board and its stones are fair, or look for fairer ones",
     {kGameOption,
      {"--suggest", "", "Search for layouts of the stones that make the game more even"},
      {"--holes", "", "Let --suggest also make, move and fill holes"},
      {"--unequal", "", "Let --suggest give the players different stones"},
      {"--tries", "N",
       fmt::format("Designs that --suggest looks at (default: {})", SuggestOptions().tries)},
      {"--all-sets", "", "Solve every official set on this board; run it again to resume"},
      {"--out", "PATH",
       fmt::format("The folder of --suggest (default: {}) or the file of --all-sets ({})",
                   kSuggestionsFolder, kCensusFile)},
      {"--time-limit", "SECONDS",
       fmt::format("For all of it (default: {}; with --suggest {}; with --all-sets none)",
                   DesignOptions().seconds, SuggestOptions().seconds)},
      {"--games", "N",
       fmt::format("Behind each estimate, time allowing (default: {}; with --suggest {})",
                   DesignOptions().games, SuggestOptions().games)},
      {"--bot", "BOT", "The bot that plays a board beyond the solver (default: master)"},
      kSimulationsOption,
      {"--deal", "N", "Judge one deal of a game with `stones: random` (default: many)"},
      kSeedOption,
      kThreadsOption,
      kJsonOption},
     run_design});

}  // namespace
}  // namespace boxilies::cli
