#include "export/shipped_file.h"

#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/spec.h"
#include "env/io/game_file.h"

namespace boxilies {
namespace {

constexpr const char* kExportOptionsKey = "export_options";

}  // namespace

void make_endgame_usual(PlayerOptions& options, int unless_given) {
  options.usual_endgame = std::exchange(options.endgame, std::nullopt).value_or(unless_given);
  options.given.erase("endgame");
}

std::string serialize_shipped(const ShippedBot& bot) {
  GivenOptions options = bot.options.given;
  options["endgame"] = bot.options.usual_endgame;
  TensorFile file = to_tensor_file(bot.weights);
  file.metadata[kExportGameKey] = game_to_json(bot.game);
  file.metadata[kExportOptionsKey] = format_options(options);
  return serialize(file);
}

ShippedBot parse_shipped(std::string_view bytes) try {
  const TensorFile file = parse_tensor_file(bytes);
  ShippedBot bot = {read_weights(file)};
  bot.game = bot.weights.game;
  if (file.metadata.contains(kExportGameKey)) {
    bot.game = parse_game(file.text(kExportGameKey), "its game").spec();
    PlayerSpec spec;
    apply_options(spec, file.text(kExportOptionsKey));
    bot.options = spec.options;
    make_endgame_usual(bot.options, 0);
  }
  return bot;
} catch (const InputError& error) {
  throw InputError(std::string("this file can't be used as a bot: ") + error.what());
}

}  // namespace boxilies
