#include <fmt/format.h>

#include "agents/io/names.h"
#include "cli/options.h"
#include "env/system/disk.h"
#include "evaluate/design/text.h"
#include "evaluate/report/json.h"

namespace boxilies::cli {
namespace {

constexpr const char* kSuggestionsFolder = "designs";
constexpr const char* kCensusFile = "all-sets.csv";

class DesignCommand : public GameCommand {
 public:
  explicit DesignCommand(CLI::App& parser) : GameCommand(parser) {
    add_game();
    parser.add_flag("--suggest")
        ->description("Search for layouts of the stones that make the game more even");
    parser.add_flag("--holes", suggesting_.holes, "Let --suggest also make, move and fill holes");
    parser.add_flag("--unequal", suggesting_.unequal,
                    "Let --suggest give the players different stones");
    add_number("--tries", "N", suggesting_.tries, 1, 1'000'000, "Designs that --suggest looks at");
    parser.add_flag("--all-sets")
        ->description("Solve every official set on this board; run it again to resume");
    add_text("--out", "PATH", out_,
             fmt::format("The folder of --suggest (default: {}) or the file of --all-sets ({})",
                         kSuggestionsFolder, kCensusFile));
    add_time_limit(
        seconds_,
        fmt::format("For all of it (default: {}; with --suggest {}; with --all-sets none)",
                    DesignOptions().seconds, suggesting_.seconds));
    add_number("--games", "N", games_, 2, kMostDesignGames,
               fmt::format("Behind each estimate, time allowing (default: {}; with --suggest {})",
                           DesignOptions().games, suggesting_.games));
    add_player_options(kMaxSimulations,
                       "The bot that plays a board beyond the solver (default: master)");
    add_deal("Judge one deal of a game with `stones: random` (default: many)");
    add_seed();
    add_threads();
    add_json();
  }

  int run() override {
    Game game = game_for(game_name_, {}, players_);
    if (const auto deal = deal_for(game).asked) game = game.dealt(*deal);
    if (has("--suggest")) {
      print_suggestions(game);
    } else if (has("--all-sets")) {
      print_census(game);
    } else {
      print_verdict(game);
    }
    return kSuccess;
  }

 private:
  std::filesystem::path out_of(const char* usual) const {
    const std::filesystem::path path = out_.value_or(usual);
    if (path.empty()) throw InputError("--out needs a path");
    return path;
  }

  void print_verdict(const Game& game) const {
    refuse("a verdict; it needs --suggest", {"--holes", "--unequal", "--tries"});
    refuse("a verdict; it needs --suggest or --all-sets", {"--out"});
    DesignOptions options;
    options.seconds = seconds_.value_or(options.seconds);
    options.games = games_.value_or(options.games);
    if (players_.bot) {
      const PlayerSpec hard = parse_built_in("hard", players_);
      const Weights bot = bot_of(hard);
      make_player(hard, game, bot);  // Refuses a bot that can't play the game, before the work.
      options.expert = [=](const CancelCheck& check_cancelled) {
        PlayerSpec limited = hard;
        limited.options.solver_limits.check_cancelled = check_cancelled;
        return make_player(limited, game, bot);
      };
    } else {
      refuse("a verdict without --bot", {"--simulations"});
    }
    const Verdict verdict = judge_design(game, options, execution_);
    print_result(json_of(game, verdict), text_of(game, verdict));
  }

  void print_suggestions(const Game& game) const {
    refuse("--suggest", {"--all-sets", "--bot", "--simulations"});
    SuggestOptions options = suggesting_;
    options.seconds = seconds_.value_or(options.seconds);
    options.games = games_.value_or(options.games);
    const std::filesystem::path folder = out_of(kSuggestionsFolder);
    check_writable_folder(folder);
    Suggestions suggestions = suggest_designs(game, options, execution_);
    save_suggestions(suggestions, folder);
    print_result(json_of(suggestions), text_of(suggestions));
  }

  void print_census(const Game& game) const {
    refuse("--all-sets",
           {"--holes", "--unequal", "--tries", "--games", "--bot", "--simulations", "--deal"});
    if (execution_.seed != 0) {
      refuse("--all-sets, which draws nothing", {"--seed"});
    }
    CensusOptions options;
    options.notice = print_note;
    options.seconds = seconds_.value_or(options.seconds);
    options.progress = [](int solved, int sets) {
      report_progress(fmt::format("{} of {} sets", solved, sets));
    };
    const std::filesystem::path path = out_of(kCensusFile);
    const Census census = take_census(game, path, options, execution_);
    Json json = {{"file", path.string()}};
    json.update(json_of(census));
    print_result(json, text_of(census) + "The rows are in " + path.string() + "\n");
  }

  SuggestOptions suggesting_;
  std::optional<std::filesystem::path> out_;
  std::optional<double> seconds_;
  std::optional<int> games_;
};

const bool kDesignAdded = add_command<DesignCommand>(
    "design", "Say whether a board and its stones are fair, or look for fairer ones");

}  // namespace
}  // namespace boxilies::cli
