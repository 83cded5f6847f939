#include "export/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "agents/io/names.h"
#include "agents/network/prediction.h"
#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "env/system/seal.h"
#include "env/vector/observation.h"
#include "export/shipped_file.h"
#include "export/web/single_file.h"

namespace boxilies {
namespace {

// Positions of random games with the network's answers, as JSON. Those of a set are of its largest
// game.
std::string test_vectors(const EvaluatorFactory& evaluators, const Games& games) {
  constexpr int kPositions = 32;
  const auto evaluator = evaluators();
  const Game game = games.largest();
  const Frame& frame = games.frame();
  std::vector<std::int8_t> observation(ObservationLayout(frame).size);
  std::vector<std::uint8_t> mask(frame.action_count());
  std::vector<std::string> positions;
  Random random;
  for (int i = 0; i < kPositions; ++i) {
    Line line{.state = game.start(i)};
    while (line.state.ply < i * game.length() / kPositions) {
      extend(game, line, random_move(game, line.state, random));
    }
    write_observation(frame, game, line.state, observation);
    write_action_mask(frame, game, line.state, mask);
    const Prediction answer = predict(game, *evaluator, {&line.state, 1}).front();
    std::vector<float> policy(frame.action_count());
    for (const Move move : legal_moves(game, line.state)) {
      policy[frame.action_of(game, move)] = answer.policy[game.action_of(move)];
    }
    positions.push_back(fmt::format(
        R"({{"text": "{}", "moves": "{}", "deal": {}, "observation": {}, "action_mask": {}, )"
        R"("policy": {}, "value": {}, "margin": {}}})",
        format_position(game, line), format_moves(game, line.moves), line.state.deal, observation,
        mask, policy, answer.value.outcome, answer.value.margin));
  }
  return fmt::format(
      R"({{"format": "boxilies-test-vectors", "version": 1, "boxilies": "{}", "seal": "{}",)"
      "\n\"game\": {},\n\"positions\": [\n{}\n]}}\n",
      BOXILIES_VERSION, kBlankSeal, game_to_json(game.spec()), fmt::join(positions, ",\n"));
}

void check_options(const PlayerOptions& options, ExportFormat format) {
  const Words of_calls = {"simulations", "seconds", "temperature", "threads"};
  for (const auto& [key, value] : options.given) {
    if (std::ranges::count(of_calls, key) > 0) {
      throw InputError(
          fmt::format("an export takes options such as endgame and memory, but not {}: each call "
                      "says how it thinks",
                      key));
    }
    if (is_onnx(format) && !(key == "endgame" && value == 0)) {
      throw InputError("an ONNX model has no search, so it takes no options");
    }
  }
}

void export_onnx(const std::string& onnx, const EvaluatorFactory& evaluators, const Games& games,
                 const std::filesystem::path& path) {
  if (!path.has_filename()) {
    throw InputError(path.string() + " is a folder; name the file to write");
  }
  // bot.onnx and bot.bin have their vectors in one place.
  const std::string of_model = "vectors of " + path.extension().string();
  const std::string model = sealed(onnx, "onnx");
  const std::string vectors = sealed(test_vectors(evaluators, games), of_model);
  const std::array<OutputFile, 2> files = {
      {{path.filename(), model, is_sealed_for("onnx")},
       {test_vectors_beside(path).filename(), vectors, is_sealed_for(of_model)}}};
  put_files(path.parent_path(), files,
            InTheWay::refuse("is no earlier export to ONNX, or was changed since"));
}

}  // namespace

void export_bot(ShippedBot bot, ExportFormat format, const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the path to export to is empty");
  const Game game(bot.game);
  check_weights(bot.weights);
  check_can_play(bot.weights, game);
  check_options(bot.options, format);
  make_endgame_usual(bot.options, usual_endgame_of(bot.weights));
  if (is_onnx(format)) {
    export_onnx(onnx_model(bot.weights, game, format == ExportFormat::kOnnxFloat),
                evaluators_of(bot.weights, game, Arithmetic::kPlainFloat), game, path);
  } else if (format == ExportFormat::kWeb) {
    web::export_page(bot.weights, game, path);
  } else if (format == ExportFormat::kC) {
    put_export_folder(path, c_library(bot), "boxilies_bot.h");
  } else {
    put_export_folder(path, js_module(bot), "boxilies.mjs");
  }
}

void export_model(const std::string& onnx, const EvaluatorFactory& evaluators, const Games& games,
                  const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the path to export to is empty");
  export_onnx(labelled_onnx(onnx, games), evaluators, games, path);
}

void stamp_version(std::string& text) {
  text = replaced(text, {{"\"0.0.0\"", "\"" BOXILIES_VERSION "\""}});
}

std::filesystem::path test_vectors_beside(const std::filesystem::path& model) {
  return std::filesystem::path(model).replace_extension(".vectors.json");
}

}  // namespace boxilies
