#include "cli/options.h"

#include <climits>
#include <iostream>

#include "agents/io/bot_file.h"
#include "env/io/unicode.h"

namespace boxilies::cli {

void GameCommand::add_game(const char* help) { add_text("--game", "GAME", game_name_, help); }

void GameCommand::add_moves(const char* help) { add_text("--moves", "\"...\"", moves_, help); }

void GameCommand::add_deal(const char* help) {
  add_number<decltype(deal_), std::int64_t>("--deal", "N", deal_, 0, UINT32_MAX, help);
}

void GameCommand::add_positions() {
  add_moves();
  parser_.add_flag("--stdin", stdin_,
                   "Answer each line of standard input; an empty line is the start");
  add_deal();
}

void GameCommand::add_player_options(int most_simulations, const char* bot_help) {
  add_number("--simulations", "N", players_.simulations, 0, most_simulations,
             "A bot's simulations for each move; 0 is its bare network");
  add_text("--bot", "BOT", players_.bot, bot_help);
}

void GameCommand::add_seat(const char* help) {
  const auto set = [this](const std::string& seat) {
    if (lower_case(seat) != "first" && lower_case(seat) != "second") {
      throw InputError("--seat must be first or second, not " + in_quotes(seat));
    }
    seat_ = lower_case(seat) == "first" ? 0 : 1;
  };
  parser_.add_option_function<std::string>("--seat", set, help)->type_name("first|second");
}

void GameCommand::add_seed(const char* help) {
  add_number("--seed", "N", execution_.seed, std::int64_t{0}, INT64_MAX, help);
}

void GameCommand::add_threads() {
  add_number("--threads", "N", execution_.threads, 1, kMaxThreads,
             "Threads to use (default: all cores)");
}

void GameCommand::check_player_options(std::span<const PlayerSpec> players,
                                       const Game& game) const {
  bool is_searched = false;
  bool is_consulted = false;
  for (const PlayerSpec& player : players) {
    const bool searches = searches_with_bot(player, game);
    is_searched = is_searched || searches;
    is_consulted = is_consulted || (searches && player.kind == PlayerKind::kLevel);
  }
  if (!is_searched && players_.simulations != kDefaultSimulations) {
    throw InputError(
        "--simulations would have no effect, as no player here is a bot or consults one");
  }
  if (!is_consulted && players_.bot.value_or(kMasterName) != kMasterName) {
    throw InputError(
        "--bot would have no effect: only levels above easy consult one, on a board beyond the "
        "solver");
  }
}

DealOptions GameCommand::deal_for(const Game& game) const {
  if (deal_ && !game.deals_stones()) {
    throw InputError("--deal needs a game with `stones: random`");
  }
  return {.asked = deal_};
}

int GameCommand::answer_positions(const Game& game,
                                  const std::function<Answer(const Line&)>& answer) const {
  const DealOptions deal = deal_for(game);
  const auto answer_line = [&](const std::string& moves) {
    const Line line = parse_unfinished_position(game, moves, deal);
    Answer result = answer(line);
    if (game.deals_stones()) result.json["text"] = format_position(game, line);
    print_result(result.json, result.text + "\n");
  };

  if (!stdin_) {
    answer_line(moves_);
    return kSuccess;
  }
  if (has("--moves")) throw InputError("give --moves or --stdin, not both");
  int status = kSuccess;
  LineReader lines(std::cin);
  for (std::int64_t number = 1;; ++number) {
    try {
      const std::optional<std::string> line = lines.next();
      if (!line) return status;
      answer_line(*line);
    } catch (const InputError& error) {
      const std::string message = fmt::format("line {}: {}", number, error.what());
      print_result({{"error", message}}, "error: " + message + "\n");
      status = kBadInput;
    }
  }
}

}  // namespace boxilies::cli
