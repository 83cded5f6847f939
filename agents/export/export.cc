#include "agents/export/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "agents/network/bot_file.h"
#include "agents/network/prediction.h"
#include "env/game/notation.h"
#include "env/io/game_file.h"
#include "env/vector/observation.h"

namespace boxilies {
namespace {

constexpr std::string_view kVectorsSignature = R"("format": "boxilies-test-vectors")";

// Positions of random games with the kernel's answers, as JSON.
std::string test_vectors(const Weights& weights, const Game& game) {
  constexpr int kPositions = 32;
  const auto evaluator = evaluators_of(weights, game, Arithmetic::kPlainFloat)();
  std::vector<std::int8_t> observation(ObservationLayout(game).size);
  std::vector<std::uint8_t> mask(game.action_count());
  std::vector<std::string> positions;
  Random random;
  for (int i = 0; i < kPositions; ++i) {
    Line line{.state = game.start(i)};
    while (line.state.ply < i * game.length() / kPositions) {
      extend(game, line, random_move(game, line.state, random));
    }
    write_observation(game, line.state, observation);
    write_action_mask(game, line.state, mask);
    const Prediction answer = predict(game, *evaluator, {&line.state, 1}).front();
    positions.push_back(fmt::format(
        R"({{"moves": "{}", "deal": {}, "observation": {}, "action_mask": {}, "policy": {}, )"
        R"("value": {}, "margin": {}}})",
        format_moves(game, line.moves), line.state.deal, observation, mask, answer.policy,
        answer.value.outcome, answer.value.margin));
  }
  return fmt::format("{{{}, \"version\": 1,\n\"game\": {},\n\"positions\": [\n{}\n]}}\n",
                     kVectorsSignature, game_to_json(game.spec()), fmt::join(positions, ",\n"));
}

void check_options(const PlayerOptions& options, ExportFormat format) {
  const PlayerOptions usual;
  if (options.simulations != usual.simulations || options.seconds ||
      options.temperature != usual.temperature || options.threads != usual.threads) {
    throw InputError(
        "an export takes only the options endgame and memory; each call says how long it thinks");
  }
  if (is_onnx(format) &&
      (options.endgame.value_or(0) > 0 || options.memory_bytes != usual.memory_bytes)) {
    throw InputError("an ONNX model has no search, so it takes no options");
  }
}

void export_onnx(const Weights& weights, const Game& game, bool float_inputs,
                 const std::filesystem::path& path) {
  const std::filesystem::path vectors = test_vectors_beside(path);
  check_replaceable(path, onnx_signature());
  check_replaceable(vectors, kVectorsSignature);
  put_files(std::filesystem::absolute(path).parent_path(),
            {{path.filename(), onnx_model(weights, game, float_inputs)},
             {vectors.filename(), test_vectors(weights, game)}});
}

}  // namespace

void export_bot(ShippedBot bot, ExportFormat format, const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the path to export to is empty");
  const Game game(bot.game);
  check_weights(bot.weights);
  check_can_play(bot.weights, game);
  check_options(bot.options, format);
  if (!bot.options.endgame && bot.weights == master_bot()) bot.options.endgame = kAutoEndgame;
  if (is_onnx(format)) {
    export_onnx(bot.weights, game, format == ExportFormat::kOnnxFloat, path);
  } else {
    put_folder(path, format == ExportFormat::kC ? c_library(bot) : js_module(bot));
  }
}

std::filesystem::path test_vectors_beside(const std::filesystem::path& model) {
  return std::filesystem::path(model).replace_extension(".vectors.json");
}

}  // namespace boxilies
