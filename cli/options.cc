#include "cli/options.h"

#include <fmt/format.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <iostream>

#include "agents/io/bot_file.h"
#include "env/base/error.h"
#include "env/io/text.h"
#include "env/io/unicode.h"
#include "env/system/thread_pool.h"

namespace boxilies::cli {

namespace {

const Stopwatch kSinceStart;
std::atomic<double> last_report = 0;
std::atomic<double> stage_done = 1;

template <typename Text>
void report_after(double quiet_seconds, const Text& text) {
  const double now = kSinceStart.seconds();
  if (double last = last_report;
      now > last + quiet_seconds && last_report.compare_exchange_strong(last, now)) {
    std::fputs((printable(text()) + "\n").c_str(), stderr);
  }
}

}  // namespace

std::optional<int> seat_of(const Arguments& arguments) {
  const std::optional<std::string> seat = arguments.text("--seat");
  if (!seat) return std::nullopt;
  if (lower_case(*seat) == "first") return 0;
  if (lower_case(*seat) == "second") return 1;
  throw InputError("--seat must be first or second, not " + in_quotes(*seat));
}

PlayerOptions player_options_of(const Arguments& arguments) {
  return {
      .simulations =
          arguments.whole_number("--simulations", 0, kMaxSimulations).value_or(kDefaultSimulations),
      .bot = arguments.text("--bot")};
}

void check_player_options(const Arguments& arguments, std::span<const PlayerSpec> players,
                          const Game& game) {
  bool is_searched = false;
  bool is_consulted = false;
  for (const PlayerSpec& player : players) {
    const bool searches = searches_with_bot(player, game);
    is_searched = is_searched || searches;
    is_consulted = is_consulted || (searches && player.kind == PlayerKind::kLevel);
  }
  if (!is_searched && player_options_of(arguments).simulations != kDefaultSimulations) {
    throw InputError(
        "--simulations would have no effect, as no player here is a bot or consults one");
  }
  if (!is_consulted && arguments.text("--bot").value_or(kMasterName) != kMasterName) {
    throw InputError(
        "--bot would have no effect: only medium and hard consult one, on a board beyond the "
        "solver");
  }
}

DealOptions deal_of(const Arguments& arguments, const Game& game) {
  if (arguments.has("--deal") && !game.deals_stones()) {
    throw InputError("--deal needs a game with `stones: random`");
  }
  return {.asked = arguments.large_number("--deal", UINT32_MAX)};
}

void print_json(const Json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

int answer_positions(const Arguments& arguments, const Game& game,
                     const std::function<Answer(const Line&)>& answer) {
  const DealOptions deal = deal_of(arguments, game);
  const auto print = [&](const Answer& result) {
    print_result(arguments, result.json, result.text + "\n");
    // The caller may be waiting for this answer before it sends the next line.
    flush_output();
  };
  const auto answer_line = [&](const std::string& moves) {
    const Line line = parse_unfinished_position(game, moves, deal);
    Answer result = answer(line);
    if (game.deals_stones()) result.json["text"] = format_position(game, line);
    print(result);
  };

  if (!arguments.has("--stdin")) {
    answer_line(arguments.text("--moves").value_or(""));
    return kSuccess;
  }
  if (arguments.has("--moves")) throw InputError("give --moves or --stdin, not both");
  int status = kSuccess;
  LineReader lines(std::cin);
  for (std::int64_t number = 1;; ++number) {
    try {
      const std::optional<std::string> line = lines.next();
      if (!line) return status;
      answer_line(*line);
    } catch (const InputError& error) {
      const std::string message = fmt::format("line {}: {}", number, error.what());
      print({{{"error", message}}, "error: " + message});
      status = kBadInput;
    }
  }
}

int threads_of(const Arguments& arguments) {
  return arguments.whole_number("--threads", 1, kMaxThreads).value_or(available_cores());
}

ExecutionOptions execution_of(const Arguments& arguments) {
  return {arguments.seed(), threads_of(arguments), show_life,
          [](double share) { stage_done = share; }};
}

void refuse_options(const Arguments& arguments, const std::string& mode,
                    std::initializer_list<const char*> options) {
  for (const char* const option : options) {
    if (arguments.has(option)) throw InputError(fmt::format("{} doesn't go with {}", option, mode));
  }
}

void print_note(const std::string& text) {
  std::fputs(("note: " + printable(text) + "\n").c_str(), stderr);
}

void report_progress(const std::string& text) {
  report_after(5, [&] { return text; });
}

void show_life() {
  report_after(7, [] {
    const std::string stage =
        stage_done < 1 ? fmt::format("; {:.0f}% of this stage is done", 100 * stage_done) : "";
    return fmt::format("Working for {:.0f} s{}", kSinceStart.seconds(), stage);
  });
}

void print_result(const Arguments& arguments, const Json& json, const std::string& text) {
  arguments.has("--json") ? print_json(json) : fmt::print("{}", text);
}

}  // namespace boxilies::cli
