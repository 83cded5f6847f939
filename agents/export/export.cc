#include "agents/export/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "agents/network/architecture.h"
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

void check_export(const Weights& weights, const Game& game, const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the path to export to is empty");
  check_weights(weights);
  check_can_play(weights, game);
}

}  // namespace

void export_c(const Weights& weights, const Game& game, const std::filesystem::path& folder) {
  check_export(weights, game, folder);
  put_folder(folder, c_library(weights, game));
}

std::filesystem::path export_onnx(const Weights& weights, const Game& game,
                                  const std::filesystem::path& path) {
  check_export(weights, game, path);
  auto vectors = std::filesystem::path(path).replace_extension(".vectors.json");
  check_replaceable(path, onnx_signature());
  check_replaceable(vectors, kVectorsSignature);
  put_files(std::filesystem::absolute(path).parent_path(),
            {{path.filename(), onnx_model(weights, game)},
             {vectors.filename(), test_vectors(weights, game)}});
  return vectors;
}

}  // namespace boxilies
