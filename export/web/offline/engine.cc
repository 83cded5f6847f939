// The page's calls in WebAssembly, for the Workers that stand in for the server. An input is a
// name, a line end and a body. The first ones give it the files that single_file.cc packs.
#include <nlohmann/json.hpp>
#include <optional>

#include "agents/io/bot_file.h"
#include "agents/io/outside_program.h"
#include "agents/players/levels.h"
#include "env/io/embedded_file.h"
#include "env/io/game_file.h"
#include "export/js/entry.h"
#include "export/web/calls.h"

namespace boxilies {
namespace {

struct PageEngine {
  std::string master;
  std::optional<Weights> bot;
  std::optional<web::Catalogue> catalogue;
};

PageEngine& page_engine() {
  static PageEngine only;
  return only;
}

web::Catalogue catalogue_of(const nlohmann::json& offer, std::optional<Weights> bot) {
  PlayerSpec player = {.name = offer.at("player")};
  if (level_named(player.name) != nullptr) player.kind = PlayerKind::kLevel;
  player.options.most_solver_bytes = AnalysisOptions().solver_bytes;
  apply_options(player, offer.at("options").get<std::string>());
  return {parse_game(offer.at("game").get<std::string>(), ""), player, std::move(bot)};
}

}  // namespace

PlayerFactory program_player(const Game& /*game*/, const std::string& /*command*/,
                             ProgramLimits /*limits*/, const CancelCheck& /*check_cancelled*/) {
  throw InputError("a page can't start another program");
}

// As data, so that a new `master` needs no new engine.
std::span<const EmbeddedFile> built_in_bots() {
  static const EmbeddedFile master = {kMasterName, page_engine().master};
  return {&master, 1};
}

nlohmann::json answer_input(std::string_view input) try {
  auto& [master, bot, catalogue] = page_engine();
  const std::string_view name = input.substr(0, input.find('\n'));
  const std::string body(input.substr(name.size() + 1));
  if (const web::Call* const call = web::call_named(name); call != nullptr && catalogue) {
    return call->answer(*catalogue, body);
  }
  if (name == "master") {
    master = body;
  } else if (name == "bot") {
    bot = read_weights(parse_tensor_file(body));
  } else {
    catalogue = catalogue_of(nlohmann::json::parse(body), bot);
  }
  return nullptr;
} catch (const InputError& error) {
  throw InputError(web::message_of(error));
}

}  // namespace boxilies
