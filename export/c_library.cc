#include <fmt/ranges.h>

#include <iterator>

#include "env/io/embedded_file.h"
#include "env/io/game_file.h"
#include "export/export.h"

namespace boxilies {

std::span<const EmbeddedFile> c_library_files();
std::span<const EmbeddedFile> highway_files();

namespace {

// Only numbers go in. The stones' names are the user's text, and stay in game.yaml.
std::string spec_code(const GameSpec& spec) {
  std::string code = fmt::format(
      "  GameSpec spec;\n  spec.columns = {};\n  spec.rows = {};\n  spec.holes = {:#x};\n"
      "  spec.random_stones = {};\n  spec.rotation = Rotation{{{}}};\n"
      "  spec.scoring = Scoring{{{}}};\n  spec.stone_rule = StoneRule{{{}}};\n  spec.hands = "
      "{{}};\n",
      spec.columns, spec.rows, spec.holes, spec.random_stones, fmt::underlying(spec.rotation),
      fmt::underlying(spec.scoring), fmt::underlying(spec.stone_rule));
  for (int seat = 0; seat < 2; ++seat) {
    for (const auto& [stone, name] : spec.hands[seat]) {
      code += fmt::format("  spec.hands[{}].push_back({{Stone({}), \"\"}});\n", seat,
                          fmt::join(stone.sides(), ", "));
    }
  }
  return code;
}

std::string array_code(const std::string& name, const Array& array) {
  constexpr std::size_t kPerLine = 6;
  std::string code = "  {\n    static const float kValues[] = {";
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    // Nine digits give back every float exactly.
    fmt::format_to(std::back_inserter(code), "{}{:.8e}F,", i % kPerLine == 0 ? "\n" : "",
                   array.values[i]);
  }
  code += fmt::format("}};\n    weights.arrays[\"{}\"] = {{{{", name);
  for (const std::int64_t extent : array.shape) code += fmt::format("{},", extent);
  return code + "}, {std::begin(kValues), std::end(kValues)}};\n  }\n";
}

std::string bot_data_code(const ShippedBot& bot) {
  const Weights& weights = bot.weights;
  std::string code = fmt::format(
      "// Written by `boxilies export`.\n#include \"agents/engine/engine.h\"\n\n"
      "namespace boxilies {{\n\nstatic GameSpec exported_game() {{\n{}  return spec;\n}}\n\n"
      "static Weights exported_weights() {{\n{}  Weights weights{{spec, {{{}, {}, \"{}\", {}}}, "
      "{{}}}};\n",
      spec_code(bot.game), spec_code(weights.game), weights.shape.width, weights.shape.layers,
      weights.shape.architecture, weights.shape.symmetric);
  for (const auto& [name, array] : weights.arrays) code += array_code(name, array);
  code += fmt::format(
      "  return weights;\n}}\n\nShippedBot exported_bot() {{\n  PlayerOptions options;\n"
      "  options.usual_endgame = {};\n",
      bot.options.usual_endgame);
  for (const auto& [key, value] : bot.options.given) {
    code += fmt::format("  options.set(\"{}\", {});\n", key, value);
  }
  return code +
         "  return {exported_weights(), exported_game(), options};\n}\n\n}  // namespace "
         "boxilies\n";
}

// What a user reads or includes goes on top, and the C++ under src/.
std::string place_of(std::string_view source) {
  constexpr std::string_view kOwnFolder = "export/c/";
  if (!source.starts_with(kOwnFolder)) return "src/" + std::string(source);
  const std::string name(source.substr(kOwnFolder.size()));
  return name.ends_with(".cc") ? "src/" + name : name;
}

}  // namespace

Files c_library(const ShippedBot& bot) {
  Files files = {{"game.yaml", game_to_yaml(bot.game)}, {"src/bot_data.cc", bot_data_code(bot)}};
  for (const EmbeddedFile& file : c_library_files()) files[place_of(file.name)] = file.content;
  for (const EmbeddedFile& file : highway_files()) {
    files["third_party/" + std::string(file.name)] = file.content;
  }
  for (const char* const name : {"boxilies_bot.h", "CMakeLists.txt"}) stamp_version(files.at(name));
  return files;
}

}  // namespace boxilies
