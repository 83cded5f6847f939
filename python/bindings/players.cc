#include "agents/players/names.h"
#include "python/bindings/bindings.h"

namespace boxilies::python {
namespace {

// Asks a Python function, which takes a list of states and gives one action for each.
class FunctionPlayer final : public Player {
 public:
  FunctionPlayer(SharedGame game, std::shared_ptr<py::object> function)
      : game_(std::move(game)), function_(std::move(function)) {}

  std::vector<Choice> choose(std::span<const Line> lines,
                             std::span<const std::uint64_t> /*seeds*/) override {
    if (lines.empty()) return {};
    const py::gil_scoped_acquire gil;
    py::list positions;
    for (const Line& line : lines) positions.append(Position{line, game_});
    const py::list actions((*function_)(positions));
    if (actions.size() != lines.size()) {
      throw InputError("the policy gave " + std::to_string(actions.size()) + " actions for " +
                       std::to_string(lines.size()) + " positions");
    }
    std::vector<Choice> choices;
    for (const Line& line : lines) {
      choices.push_back({legal_move(*game_, line.state, actions[choices.size()])});
    }
    return choices;
  }

 private:
  SharedGame game_;
  std::shared_ptr<py::object> function_;
};

PlayerOptions interruptible(int simulations) {
  return {.simulations = simulations,
          .solver_limits = {PlayerOptions().solver_limits.seconds, check_interrupt}};
}

// `keywords` are options as a player's name has them. Its own win over them.
std::unique_ptr<PlayerHandle> player_by_name(const std::string& name, const SharedGame& game,
                                             int simulations, const std::optional<std::string>& bot,
                                             const std::string& keywords) {
  PlayerOptions shared = interruptible(simulations);
  shared.bot = bot;
  PlayerSpec spec = parse_player(name, shared);
  spec.options = shared;
  apply_options(spec, keywords);
  spec = parse_player(name, spec.options);
  return std::make_unique<PlayerHandle>(game, load_player(spec, *game),
                                        spec.kind != PlayerKind::kEngine);
}

std::unique_ptr<PlayerHandle> player_of_bot(const Weights& weights, const SharedGame& game,
                                            int simulations, const std::string& keywords) {
  PlayerSpec spec = {.options = interruptible(simulations)};
  apply_options(spec, keywords);
  return std::make_unique<PlayerHandle>(game, make_player(spec, *game, weights), true);
}

std::vector<int> choose_actions(PlayerHandle& self, const std::vector<Position>& positions,
                                std::uint64_t seed) {
  // Small enough that Ctrl-C is noticed soon.
  constexpr std::size_t kBatch = 256;
  const std::vector<Line> lines = unfinished_lines(*self.game, positions);
  const std::vector<std::uint64_t> seeds = derived_seeds(seed, lines.size());
  const ExclusiveWork work(self.busy);
  if (!self.player) self.player = self.make();
  std::vector<int> actions;
  for (std::size_t first = 0; first < lines.size(); first += kBatch) {
    check_interrupt();
    const std::size_t size = std::min(kBatch, lines.size() - first);
    for (const Choice& choice : self.player->choose({&lines[first], size}, {&seeds[first], size})) {
      actions.push_back(self.game->action_of(choice.move));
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
  py::class_<PlayerHandle>(module, "Player").def("choose", choose_actions);
  module.def("named_player", player_by_name);
  module.def("bot_player", player_of_bot);
  module.def("function_player", [](const py::object& function, const SharedGame& game) {
    return std::make_unique<PlayerHandle>(game, factory_of<FunctionPlayer>(game, share(function)),
                                          false);
  });
  module.def("own_game", [](const std::string& name, const std::optional<std::string>& bot) {
    return std::make_shared<Game>(game_for(std::nullopt, {&name, 1}, {.bot = bot}));
  });
}

}  // namespace boxilies::python
