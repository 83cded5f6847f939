#include "evaluate/design/suggestions.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>

#include "env/io/game_file.h"
#include "env/system/output.h"
#include "evaluate/design/verdict.h"

namespace boxilies {
namespace {

constexpr int kDesignsPerRound = 10;
constexpr int kParentDesigns = 4;
constexpr int kDrawsPerDesign = 50;
constexpr int kScreeningBatches = 8;

std::pair<int, double> unevenness(const MeasuredDesign& design) {
  return {std::abs(design.margin.value_or(0)), std::abs(design.careful_play.score().value - 0.5)};
}

void sort_by_evenness(std::vector<MeasuredDesign>& designs) {
  std::ranges::stable_sort(designs, {}, unevenness);
}

// The same for designs that differ only in how their stones are listed.
std::vector<Bits> design_identity(const GameSpec& spec) {
  std::vector<Bits> identity;
  for (int seat = 0; seat < 2; ++seat) {
    for (const NamedStone& entry : spec.hands[seat]) {
      identity.push_back(canonical(entry.stone, spec.rotation).bits() * 2 + seat);
    }
  }
  std::ranges::sort(identity);
  identity.push_back(spec.holes);
  return identity;
}

Stone with_arrow_moved(Stone stone, Random& random) {
  std::array<int, kSides> arrows = stone.sides();
  const int from = random.below(kSides);
  const int to = (from + 1 + random.below(kSides - 1)) % kSides;
  if (--arrows[from] < 0 || ++arrows[to] > kMaxArrows) return stone;
  return Stone(arrows);
}

// Climbs by small changes to the most even designs so far.
class DesignSearch {
 public:
  DesignSearch(const Game& game, const SuggestOptions& options, const ExecutionOptions& execution)
      : original_(game.spec()),
        options_(options),
        execution_(execution),
        solves_(solving_effort(game, game.start()) <= kQuickEffort),
        random_(execution.seed),
        seen_{design_identity(original_)} {}

  Suggestions run() {
    const Deadline deadline(options_.seconds);
    const Deadline searching = deadline.part(0.75);
    screen({original_}, searching);
    if (ranking_.empty()) throw InputError("the time limit is too short to measure this game");
    Suggestions result = {.original = ranking_.front()};
    while (result.tried < options_.tries && searching.seconds_left() > 0) {
      const std::vector<GameSpec> specs =
          variations(std::min(kDesignsPerRound, options_.tries - result.tried));
      if (specs.empty()) break;
      screen(specs, searching);
      result.tried = static_cast<int>(ranking_.size()) - 1;
    }
    confirm(result, deadline);
    return result;
  }

 private:
  std::vector<GameSpec> variations(int wanted) {
    std::vector<GameSpec> specs;
    const int parents = std::min(kParentDesigns, static_cast<int>(ranking_.size()));
    for (int draw = 0; draw < wanted * kDrawsPerDesign && std::ssize(specs) < wanted; ++draw) {
      GameSpec spec = ranking_[random_.below(parents)].spec;
      do {
        change(spec);
      } while (random_.below(3) > 0);
      if (is_allowed(spec) && seen_.insert(design_identity(spec)).second) specs.push_back(spec);
    }
    return specs;
  }

  void change(GameSpec& spec) {
    if (options_.holes && random_.below(4) == 0) {
      spec.holes ^= bit(random_.below(spec.columns * spec.rows));
      return;
    }
    const int seat = random_.below(2);
    Hand& hand = spec.hands[seat];
    if (hand.empty()) return;
    Stone& stone = hand[random_.below(static_cast<int>(hand.size()))].stone;
    stone = with_arrow_moved(stone, random_);
    if (!options_.unequal && original_.hands[0] == original_.hands[1]) spec.hands[1 - seat] = hand;
  }

  // A board that is mostly holes would be even, and no game.
  bool is_allowed(const GameSpec& spec) const {
    const int new_holes = count(spec.holes) - count(original_.holes);
    if (new_holes > std::max(1, spec.columns * spec.rows / 8)) return false;
    try {
      const Game game(spec);
      // Filling a hole can take a game far out of the solver's reach.
      return !solves_ || new_holes >= 0 || solving_effort(game, game.start()) <= kQuickEffort;
    } catch (const GameError&) {
      return false;
    }
  }

  // Measures roughly, and ranks those that it gets through.
  void screen(const std::vector<GameSpec>& specs, const Deadline& deadline) {
    std::vector<std::optional<MeasuredDesign>> measured(specs.size());
    const std::uint64_t seed = random_();
    run_tasks(execution_, static_cast<int>(specs.size()), [&](int task, int /*thread*/) {
      try {
        measured[task] =
            measure(Game(specs[task]), derive_seed(seed, task), deadline.check(execution_));
      } catch (const SolverStopped&) {
        measured[task].reset();
      }
    });
    for (std::optional<MeasuredDesign>& design : measured) {
      if (design) ranking_.push_back(std::move(*design));
    }
    sort_by_evenness(ranking_);
  }

  MeasuredDesign measure(const Game& game, std::uint64_t seed,
                         const CancelCheck& check_cancelled) const {
    MeasuredDesign design = {game.spec()};
    const Experiment careful = careful_experiment(game);
    const int games = std::clamp(kScreeningBatches * careful.batch, 40, 400);
    for (const int margin : careful.run(games, seed, check_cancelled)) {
      design.careful_play.add(margin);
    }
    if (!solves_) return design;
    Solver solver(game, options_.solver_bytes / execution_.threads);
    solver.limit({.check_cancelled = check_cancelled});
    design.margin = solver.margin(game.start());
    return design;
  }

  // The leaders have had luck in their games, so they play new ones.
  void confirm(Suggestions& result, const Deadline& deadline) {
    std::erase_if(ranking_, [&](const MeasuredDesign& design) { return design.spec == original_; });
    ranking_.resize(std::min(ranking_.size(), std::size_t{2} * options_.keep));
    std::vector<Experiment> experiments = {careful_experiment(Game(original_))};
    for (const MeasuredDesign& design : ranking_) {
      experiments.push_back(careful_experiment(Game(design.spec)));
    }
    const std::vector<Outcomes> outcomes =
        run_experiments(experiments, options_.games, deadline, execution_);

    result.original.careful_play = outcomes[0];
    const Estimate score = outcomes[0].score();
    const std::pair to_beat(unevenness(result.original).first,
                            std::abs(std::clamp(0.5, score.low, score.high) - 0.5));
    for (std::size_t i = 0; i < ranking_.size(); ++i) {
      ranking_[i].careful_play = outcomes[i + 1];
      if (unevenness(ranking_[i]) < to_beat) result.designs.push_back(ranking_[i]);
    }
    sort_by_evenness(result.designs);
    if (std::ssize(result.designs) > options_.keep) result.designs.resize(options_.keep);
  }

  const GameSpec& original_;
  const SuggestOptions& options_;
  const ExecutionOptions& execution_;
  bool solves_;
  Random random_;
  std::set<std::vector<Bits>> seen_;
  std::vector<MeasuredDesign> ranking_;
};

}  // namespace

Suggestions suggest_designs(const Game& game, const SuggestOptions& options,
                            const ExecutionOptions& execution) {
  if (game.deals_stones()) {
    throw InputError(
        "this game deals its stones, so it has none to change; pick a deal with --deal");
  }
  return DesignSearch(game, options, execution).run();
}

void save_suggestions(Suggestions& suggestions, const std::filesystem::path& folder) {
  int number = 0;
  for (MeasuredDesign& design : suggestions.designs) {
    do {
      design.file = folder / ("even-" + std::to_string(++number) + ".yaml");
    } while (!put_new_file(design.file, game_to_yaml(design.spec)));
  }
}

}  // namespace boxilies
