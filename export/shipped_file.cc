#include "export/shipped_file.h"

#include <fmt/format.h>

#include <utility>

#include "agents/io/bot_file.h"
#include "agents/io/spec.h"
#include "env/io/game_file.h"

namespace boxilies {
namespace {

constexpr const char* kExportOptionsKey = "export_options";

}  // namespace

std::string serialize_shipped(const ShippedBot& bot) {
  const int endgame = bot.options.usual_endgame;
  TensorFile file = to_tensor_file(bot.weights);
  file.metadata[kExportGameKey] = game_to_json(bot.game);
  file.metadata[kExportOptionsKey] = fmt::format(
      "endgame={},memory={}", endgame == kAutoEndgame ? "auto" : std::to_string(endgame),
      bot.options.memory_bytes >> 20);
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
    bot.options.usual_endgame = std::exchange(bot.options.endgame, std::nullopt).value_or(0);
  }
  return bot;
} catch (const InputError& error) {
  throw InputError(std::string("this file can't be used as a bot: ") + error.what());
}

}  // namespace boxilies
