#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "env/game/sets/distribution.h"
#include "python/bindings/model.h"

namespace boxilies::python {
namespace {

// Asks a Python function, which takes a list of states and gives one action for each.
class FunctionPlayer final : public Player {
 public:
  FunctionPlayer(std::shared_ptr<const Game> game, std::shared_ptr<py::object> function)
      : game_(std::move(game)), function_(std::move(function)) {}

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> /*seeds*/) override {
    if (lines.empty()) return {};
    const WithGil gil;
    py::list positions;
    for (const Line& line : lines) positions.append(Position(line, line.game ? line.game : game_));
    const py::list actions = call(*function_, positions);
    if (actions.size() != lines.size()) {
      throw InputError("the policy gave " + std::to_string(actions.size()) + " actions for " +
                       std::to_string(lines.size()) + " positions");
    }
    std::vector<Choice> choices;
    for (const Line& line : lines) {
      choices.push_back({legal_move(line.game_or(*game_), line.state, actions[choices.size()])});
    }
    return choices;
  }

 private:
  std::shared_ptr<const Game> game_;  // Of a line that has none.
  std::shared_ptr<py::object> function_;
};

// What is needed to make the player again without its files: the name of a bot, which is empty for
// any other player, its options as they were written, and the network that it plays or consults.
std::tuple<py::bytes, py::bytes, std::optional<Weights>> read_player(
    const std::string& text, const std::optional<std::string>& bot) {
  const PlayerSpec spec = parse_player(text, {.bot = bot});
  if (spec.kind == PlayerKind::kBot && !bot) {
    return {spec.name, text.substr(spec.name.size()), bot_of(spec)};
  }
  if (bot && spec.kind != PlayerKind::kLevel) throw InputError("only a level has a use for bot=");
  return {"", "", bot ? std::optional(bot_of(spec)) : std::nullopt};
}

// `keywords` are options as a player's name has them. Its own win over them.
PlayerSpec with_keywords(PlayerSpec spec, const std::string& keywords) {
  spec.options.solver_limits.check_cancelled = check_interrupt;
  apply_options(spec, keywords);
  return spec;
}

// An option that has no effect in the largest of these is refused, unless there are none.
using Checked = std::optional<GamesArgument>;

void check_effects(const PlayerSpec& spec, const Checked& checked) {
  if (checked) check_options(spec, games_of(*checked).largest());
}

std::unique_ptr<PlayerHandle> player_by_name(const std::string& name, const GamesArgument& played,
                                             const Weights* bot, const std::string& keywords,
                                             const Checked& checked) {
  PlayerSpec spec = parse_name(name);
  spec.options = {.bot = bot != nullptr ? std::optional("bot") : std::nullopt};
  spec = parse_name(name, with_keywords(spec, keywords).options);
  check_effects(spec, checked);
  if (checked && bot != nullptr && !searches_with_bot(spec, games_of(*checked).largest())) {
    throw InputError("bot= would have no effect, as this level consults no bot in this game",
                     {spec.name});
  }
  const Games games = games_of(played);
  return std::make_unique<PlayerHandle>(
      games, make_player(spec, games, bot != nullptr ? *bot : master_bot()),
      spec.kind != PlayerKind::kProgram);
}

std::unique_ptr<PlayerHandle> player_of_bot(const Weights& weights, const GamesArgument& played,
                                            const std::string& keywords, const std::string& name,
                                            const std::string& own_options,
                                            const Checked& checked) {
  PlayerSpec spec = with_keywords({.name = name}, keywords);
  apply_options(spec, own_options);
  check_effects(spec, checked);
  const Games games = games_of(played);
  return std::make_unique<PlayerHandle>(games, make_player(spec, games, weights),
                                        !spec.runs_code());
}

// The model sees `played` in the frame of `seen`.
std::unique_ptr<PlayerHandle> player_of_model(const py::object& function, bool has_margins,
                                              const GamesArgument& played,
                                              const GamesArgument& seen,
                                              const std::string& keywords, const Checked& checked) {
  const PlayerSpec spec = with_keywords({}, keywords);
  check_effects(spec, checked);
  const Games games = games_of(played);
  return std::make_unique<PlayerHandle>(
      games, model_player(function, has_margins, games, games_of(seen), spec.options), false);
}

std::vector<int> choose_actions(PlayerHandle& self, const std::vector<Position>& positions,
                                std::uint64_t seed) {
  // Small enough that Ctrl-C is noticed soon.
  constexpr std::size_t kBatch = 256;
  const std::vector<Line> lines = unfinished_lines(self.games, positions);
  const std::vector<std::uint64_t> seeds = derived_seeds(seed, lines.size());
  const ExclusiveWork work(self.busy);
  if (!self.player) self.player = self.make();
  std::vector<int> actions;
  for (std::size_t first = 0; first < lines.size(); first += kBatch) {
    check_interrupt();
    const std::size_t size = std::min(kBatch, lines.size() - first);
    for (const Choice& choice : self.player->choose({&lines[first], size}, {&seeds[first], size})) {
      actions.push_back(lines[actions.size()].game->action_of(choice.move));
    }
  }
  return actions;
}

}  // namespace

std::vector<std::uint64_t> derived_seeds(std::uint64_t seed, std::size_t count) {
  std::vector<std::uint64_t> seeds(count);
  for (std::size_t i = 0; i < count; ++i) seeds[i] = derive_seed(seed, i);
  return seeds;
}

void bind_players(py::module_& module) {
  module.attr("default_simulations") = kDefaultSimulations;
  module.attr("max_simulations") = kMaxSimulations;
  module.attr("player_options") = player_option_keys();
  py::class_<PlayerHandle>(module, "Player").def("choose", choose_actions);
  module.def("largest_game", [] { return std::make_shared<Game>(square_game(kMaxBoardSide)); });
  module.def("trial_arrays", [](const GamesArgument& given) {
    const Games games = games_of(given);
    return observe(games.frame(), trial_lines(games));
  });
  module.def("read_player", read_player);
  module.def("runs_code", names_code);
  module.def("model_player", player_of_model);
  module.def("named_player", player_by_name);
  module.def("bot_player", player_of_bot);
  module.def("function_player", [](const py::object& function, const GamesArgument& played) {
    const Games games = games_of(played);
    return std::make_unique<PlayerHandle>(
        games, factory_of<FunctionPlayer>(games[0], share(function)), false);
  });
}

}  // namespace boxilies::python
