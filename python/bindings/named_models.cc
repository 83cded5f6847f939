#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/players/any_game.h"
#include "cli/program.h"
#include "export/export.h"
#include "python/bindings/model.h"

// Models that the user names as FILE.py:NAME, and the commands that take them.
namespace boxilies::python {
namespace {

PlayerFactory player_of_named_model(const PlayerSpec& spec, const Games& games,
                                    const Weights& bot) {
  const Games own = own_games(bot);
  const bool fits = own.is_one() ? games.is_one() && games.frame() == own.frame()
                                 : own.frame().holds(games.in({0, 0, 0}).frame());
  if (!fits) {
    throw InputError("this model plays only " +
                         std::string(own.is_one() ? "one game with " : "games that fit ") +
                         own.frame().text(),
                     {spec.name});
  }
  const WithGil gil;
  const py::tuple made = call(helper("_models.named", "playing"), py::bytes(spec.model), bot);
  return model_player(made[0], made[1].cast<bool>(), games, own.is_one() ? games : own,
                      spec.options);
}

int run_command(const Words& arguments) {
  const auto trained = [](const std::string& model) {
    const WithGil gil;
    return model_maker(call(helper("_models.named", "trainers"), py::bytes(model)));
  };
  const auto export_onnx = [](const std::string& model, const Weights& bot, bool float_inputs,
                              const std::filesystem::path& path) {
    const WithGil gil;
    call(helper("_models.named", "export"), py::bytes(model), bot, float_inputs,
         py::bytes(path.string()));
  };
  return without_gil(
      [&] { return cli::run_program(arguments, cli::ModelHost{trained, export_onnx}); });
}

void export_function(const py::bytes& onnx, const py::object& function, const GamesArgument& given,
                     const std::string& path) {
  const Games games = games_of(given);
  export_model(onnx, function_evaluators(games, function), games, path);
}

}  // namespace

void bind_named_models(py::module_& module) {
  set_model_players(player_of_named_model);
  module.def("run_command", run_command);
  module.def("export_model", export_function);
}

}  // namespace boxilies::python
