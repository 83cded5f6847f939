#include "tests/fuzz/targets.h"

#include <sstream>
#include <stdexcept>

#include "agents/io/bot_file.h"
#include "agents/players/bot.h"
#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/game/rules.h"
#include "env/io/game_file.h"
#include "env/io/unicode.h"
#include "env/vector/vector_env.h"
#include "evaluate/matches/record_reader.h"
#include "export/web/site.h"
#include "train/config/config_file.h"
#include "train/loss/mlp/loss.h"
#include "train/run/checkpoint.h"
#include "train/run/memory.h"
#include "train/sweep/plan.h"

namespace boxilies {
namespace {

// What was accepted once must not be refused later, so here an InputError is a fault too.
template <typename Check>
void require(const char* promise, const Check& holds) {
  try {
    if (holds()) return;
  } catch (const InputError& error) {
    throw std::logic_error(std::string(promise) + ": " + error.what());
  }
  throw std::logic_error(promise);
}

// The first line names a preset, and each other line is a position in it.
void fuzz_notation(std::string_view input) {
  static const web::Catalogue presets;
  std::istringstream stream{std::string(input)};
  LineReader lines(stream);
  const Game& game = presets.game(lines.next().value_or(""));
  while (const std::optional<std::string> text = lines.next()) {
    const Line line = parse_position(game, *text, {.current = 0});
    require("a position reads back",
            [&] { return parse_position(game, format_position(game, line)).state == line.state; });
  }
}

void fuzz_records(std::string_view input) {
  std::istringstream stream{std::string(input)};
  const auto replay = [](const GameRecord& record) {
    const Game game(record.game.value_or(GameSpec()));
    const Line line = record.replay(game);
    require("a record leads to a position", [&] { return is_consistent(game, line.state); });
    return true;
  };
  read_records(stream, "input", replay, [](const std::string&) {});
}

void fuzz_setup(std::string_view input) {
  const Game game;
  State state = parse_position(game, "setup=(" + std::string(input) + ")").state;
  require("a set-up reads back", [&] {
    return parse_position(game, format_position(game, {.state = state})).state == state;
  });
  for (Random random(0); !state.is_over();) play(game, state, random_move(game, state, random));
  require("a set-up plays to an end",
          [&] { return count(state.mine | state.theirs) == game.length(); });
}

// A player's options, or a sweep's variation. A name would send the reader to this disk.
void fuzz_options(std::string_view input) {
  const Variation variation = parse_variation(std::string(input));
  require("no value is empty", [&] { return std::ranges::count(variation.values, "") == 0; });
  PlayerSpec spec;
  apply_options(spec, input);
}

// What follows the heading of a saved environment.
void fuzz_environment(std::string_view input) {
  const Game game = parse_game("board: 2x2", "");
  const Opponent first_legal = [&](std::span<const Line> lines, auto /*seeds*/, int /*thread*/) {
    std::vector<Move> moves;
    for (const Line& line : lines) moves.push_back(legal_moves(game, line.state).front());
    return moves;
  };
  VectorEnv env(game, 2, {.opponent = first_legal, .max_steps = 2});
  env.reset(std::array<std::uint64_t, 2>{}, {});
  env.restore(env.save().substr(0, env.save().find('\n') + 1).append(input));
  require("a restored environment goes on", [&] {
    std::array<std::int32_t, 2> actions{};
    for (int step = 0; step < 4; ++step) {
      env.sample_actions(actions);
      env.step(actions, {});
    }
    return env.is_ready();
  });
}

void fuzz_game(std::string_view input) {
  const Game game = parse_game(input, "input");
  for (const auto write : {game_to_yaml, game_to_json}) {
    require("a game reads back",
            [&] { return parse_game(write(game.spec()), "copy").spec() == game.spec(); });
  }
  Random random(0);
  State state = game.start(0);
  while (!state.is_over()) state = after(game, state, random_move(game, state, random));
}

void fuzz_config(std::string_view input) {
  Node document = parse_document(input, "input");
  // A name would send the reader to any file on this disk.
  for (Node& entry : document.items) {
    if (entry.key == "game" && entry.kind == Node::Kind::kText) entry.scalar = "ring";
  }
  const TrainConfig config = read_config({&document, 1});
  require("a config reads back", [&] {
    const Node copy = parse_document(config_to_yaml(config), "copy");
    return read_config({&copy, 1}) == config;
  });
  check_config(config);
  check_memory(config, KernelBackend(), 8e9);
}

void fuzz_bot(std::string_view input) {
  const Weights weights = read_weights(parse_tensor_layout(input));
  require("a bot reads back", [&] {
    return read_weights(parse_tensor_file(serialize(to_tensor_file(weights)))) == weights;
  });
  const Game game(weights.game);
  const Move move = bot_player(weights, game, {4})()->choose_one({.state = game.start(0)}, 0).move;
  require("its move is legal", [&] { return is_legal(game, game.start(0), move); });
}

void fuzz_checkpoint(std::string_view input) {
  const RunState state = read_checkpoint(parse_tensor_layout(input));
  require("a checkpoint reads back", [&] {
    return read_checkpoint(parse_tensor_file(checkpoint_bytes(state))).replay == state.replay;
  });
  if (state.config.network.architecture != "mlp" || !state.config.games.is_one()) return;
  mlp::Loss loss(state.config.games.home(), state.config.network, kUsualValueWeight);
  std::vector<std::int32_t> features(mlp::kMaxActiveFeatures);
  const std::vector<float> outputs(loss.encoding().output_count());
  std::vector<float> gradient = outputs;
  for (int index = 0; index < state.replay.size(); ++index) {
    const Sample sample = state.replay[index];
    loss.write_features(sample.state, 0, features.data());
    loss.start(sample, 0);
    loss.differentiate(outputs.data(), 1, gradient.data());
  }
}

// The method, the path, the host and the origin, a line each, and then the body.
void fuzz_request(std::string_view input) {
  static const web::Site site(web::Catalogue({.simulations = 4, .seconds = 0.002}), "127.0.0.1");
  web::Request request;
  for (std::string* field : {&request.method, &request.path, &request.host, &request.origin}) {
    *field = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), field->size() + 1));
  }
  request.body = input;
  web::Response response;
  require("no request is the server's fault", [&] {
    response = site.answer(request);
    return response.status < 500;
  });
  if (response.status >= 400) throw InputError(response.body);
}

template <void (*Read)(std::string_view)>
bool is_accepted(std::string_view input) {
  try {
    Read(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> targets = {
      {"notation", is_accepted<fuzz_notation>},     {"game", is_accepted<fuzz_game>},
      {"config", is_accepted<fuzz_config>},         {"bot", is_accepted<fuzz_bot>},
      {"checkpoint", is_accepted<fuzz_checkpoint>}, {"request", is_accepted<fuzz_request>},
      {"records", is_accepted<fuzz_records>},       {"setup", is_accepted<fuzz_setup>},
      {"options", is_accepted<fuzz_options>},       {"environment", is_accepted<fuzz_environment>}};
  return targets;
}

}  // namespace boxilies
