#include "evaluate/matches/openings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_set>

#include "agents/io/bot_file.h"
#include "agents/players/baselines.h"
#include "agents/players/bot.h"
#include "agents/players/levels.h"
#include "env/game/position_text.h"
#include "env/io/text.h"
#include "env/io/unicode.h"
#include "env/system/disk.h"
#include "evaluate/play_out.h"
#include "evaluate/truth/positions_file.h"

namespace boxilies {
namespace {

constexpr int kDrawsPerOpening = 16;
// A tenth of a second or less.
constexpr double kMostEffortForOpening = 2e7;
// The candidates for each opening.
constexpr int kSolvedCandidates = 4;
constexpr int kSearchedCandidates = 12;
constexpr int kJudgeSimulations = 8;
constexpr int kJudgeGames = 4;

// Each is drawn on its own. One that has come up is drawn again, but only a few times, so that few
// possible ones still come up in their usual proportions.
std::vector<Line> varied_lines(const Game& game, int number, const std::function<Line(int)>& draw,
                               const ExecutionOptions& execution) {
  std::vector<Line> lines(number);
  std::unordered_set<std::uint64_t> seen;
  for (int i = 0; i < number; ++i) {
    execution.check_cancelled();
    for (int attempt = 0; attempt < kDrawsPerOpening; ++attempt) {
      lines[i] = draw(i);
      if (seen.insert(line_key(game, lines[i])).second) break;
    }
  }
  return lines;
}

struct CandidateOpening {
  Line line;
  float margin = 0;  // The first player's.
  int rank = 0;      // Among those with that margin.
};

// Random moves alone seldom make up for the better seat. So in two candidates of three, one seat
// plays greedily.
std::vector<CandidateOpening> candidate_openings(const Game& game, int number, int plies,
                                                 const ExecutionOptions& execution) {
  const std::unique_ptr<Player> greedy = greedy_player(game)();
  Random random(execution.seed);
  const auto draw = [&](int i) {
    Line line = {.state = game.start(random)};
    while (line.state.ply < plies) {
      extend(game, line,
             line.state.seat() == i % 3 ? greedy->choose_one(line, random()).move
                                        : random_move(game, line.state, random));
    }
    return line;
  };
  std::vector<CandidateOpening> candidates;
  for (Line& line : varied_lines(game, number, draw, execution)) {
    candidates.push_back({std::move(line)});
  }
  return candidates;
}

float imbalance(const CandidateOpening& candidate) { return std::abs(candidate.margin); }

// First those where one capture changes the result, then the nearest. Where there is a choice, the
// seats are favoured by turns.
void sort_by_solved_margin(const Game& game, std::vector<CandidateOpening>& candidates,
                           const ExecutionOptions& execution) {
  SolversOfThreads solvers(execution.threads);
  run_tasks(execution, static_cast<int>(candidates.size()), [&](int task, int thread) {
    const State& state = candidates[task].line.state;
    candidates[task].margin =
        static_cast<float>(solvers.of(thread, game).margin(state) * (state.seat() == 0 ? 1 : -1));
  });
  std::map<float, int> seen;
  for (CandidateOpening& candidate : candidates) candidate.rank = seen[candidate.margin]++;
  std::ranges::sort(candidates, {}, [](const CandidateOpening& candidate) {
    return std::tuple(imbalance(candidate), candidate.rank, -candidate.margin);
  });
}

// Keeps those whose margin is nearest to zero, as `judge` estimates it for the first player.
template <typename Judge>
void keep_close(std::vector<CandidateOpening>& candidates, std::size_t number,
                const PlayerFactory& player, const Judge& judge,
                const ExecutionOptions& execution) {
  PerThread<Player> players(execution, player);
  run_tasks(execution, static_cast<int>(candidates.size()), [&](int task, int thread) {
    candidates[task].margin =
        judge(players[thread], candidates[task].line, derive_seed(execution.seed, task));
  });
  std::ranges::stable_sort(candidates, {}, imbalance);
  candidates.resize(std::min(number, candidates.size()));
}

// Two judges that have nothing in common, so that neither chooses alone, should it be a player.
void keep_searched_close(const Game& game, std::vector<CandidateOpening>& candidates,
                         std::size_t number, const ExecutionOptions& execution) {
  const auto by_search = [](Player& player, const Line& line, std::uint64_t seed) {
    const float margin = player.choose_one(line, seed).value.value_or(Value()).margin;
    return line.state.seat() == 0 ? margin : -margin;
  };
  const auto by_games = [&](Player& player, const Line& line, std::uint64_t seed) {
    std::vector<Line> lines(kJudgeGames, line);
    play_out(game, {&player, &player}, lines, seed, execution.check_cancelled);
    int sum = 0;
    for (const Line& played : lines) sum += margin_for(game, played.state, 0);
    return static_cast<float>(sum) / kJudgeGames;
  };
  keep_close(candidates, number * 3 / 2 + 1, bot_player(master_bot(), game, {kJudgeSimulations}),
             by_search, execution);
  keep_close(candidates, number, level_player(game, kCarefulLongEndgame), by_games, execution);
}

}  // namespace

std::string word_of(OpeningKind kind) {
  if (kind == OpeningKind::kGiven) return "given";
  return kind == OpeningKind::kRandom ? "random" : "balanced";
}

std::optional<OpeningKind> opening_kind_named(std::string_view word) {
  for (const OpeningKind kind : {OpeningKind::kRandom, OpeningKind::kBalanced}) {
    if (lower_case(word) == word_of(kind)) return kind;
  }
  return std::nullopt;
}

std::vector<Line> read_openings(const std::filesystem::path& path, const Games& games) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw InputError("the openings are random or balanced, or else a file, and there is no file " +
                     in_quotes(path.string()));
  }
  const FilePositions read =
      read_positions(path, games, [&](const Line& line) { check_fits(*line.game, games); });
  if (!read.errors.empty()) throw InputError(read.errors.front());
  return read.lines;
}

int usual_opening_plies(const Game& game, OpeningKind kind) {
  return kind == OpeningKind::kRandom ? 2 : std::max(2, game.length() / 6);
}

std::vector<Line> draw_openings(const Game& game, OpeningKind kind, int number, int plies,
                                const ExecutionOptions& execution) {
  if (kind == OpeningKind::kRandom) {
    Random random(execution.seed);
    return varied_lines(
        game, number, [&](int) { return random_line(game, plies, random); }, execution);
  }
  const bool is_solved = first_solvable_ply(game, kMostEffortForOpening) <= plies;
  std::vector<CandidateOpening> candidates = candidate_openings(
      game, std::max(number, 8) * (is_solved ? kSolvedCandidates : kSearchedCandidates), plies,
      execution);
  if (is_solved) {
    sort_by_solved_margin(game, candidates, execution);
  } else {
    keep_searched_close(game, candidates, number, execution);
  }
  std::vector<Line> openings(number);
  for (int i = 0; i < number; ++i) openings[i] = candidates[i].line;
  return openings;
}

}  // namespace boxilies
