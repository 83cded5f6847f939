#include "agents/io/bot_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "env/base/error.h"
#include "env/io/embedded_file.h"
#include "env/io/game_file.h"
#include "env/io/games_file.h"
#include "env/system/disk.h"
#include "env/system/output.h"

namespace boxilies {

// Made by CMakeLists.txt.
std::span<const EmbeddedFile> built_in_bots();

void add_array(TensorFile& file, const std::string& name, const Array& array) {
  if (array.is_raw()) {
    file.tensors[name] = {array.type, array.shape, array.bytes};
  } else {
    file.add(name, array.values, array.shape);
  }
}

Array read_array(const TensorFile& file, const std::string& name, const Weights& owner) {
  const TensorFile::Tensor& tensor = file.tensors.at(name);
  if (!owner.model) return {tensor.shape, file.values<float>(name)};
  return {.shape = tensor.shape, .type = tensor.type, .bytes = std::string(tensor.bytes)};
}

TensorFile to_tensor_file(const Weights& weights) {
  TensorFile file;
  file.metadata = {{"game", game_to_json(weights.game)},
                   {"width", std::to_string(weights.shape.width)},
                   {"layers", std::to_string(weights.shape.layers)}};
  if (weights.shape.architecture != architecture_names().front()) {
    file.metadata["architecture"] = weights.shape.architecture;
  }
  if (weights.shape.symmetric) {
    file.metadata["symmetric"] = "1";
    file.metadata["format_version"] = "2";
  }
  if (weights.model) {
    file.metadata["model"] = weights.model->description;
    file.metadata["format_version"] = std::to_string(weights.model->format_version);
    if (!weights.model->games.empty()) file.metadata["games"] = weights.model->games;
  }
  for (const auto& [name, array] : weights.arrays) add_array(file, name, array);
  return file;
}

Weights read_weights(const TensorFile& file) {
  const Words& names = architecture_names();
  const std::string architecture =
      file.metadata.contains("architecture") ? file.text("architecture") : names.front();
  std::optional<ModelDesign> model;
  if (architecture == kModelArchitecture) {
    model = {file.text("model"),
             static_cast<int>(file.whole_number("format_version", 1, kFormatVersion)),
             file.metadata.contains("games") ? file.text("games") : ""};
  } else if (find_architecture(architecture) == nullptr) {
    throw NewerFormatError(fmt::format(
        "its architecture is {}, and Boxilies {} has only {}; a newer release may open it",
        in_quotes(architecture), BOXILIES_VERSION, fmt::join(names, ", ")));
  }
  Weights weights{
      .game = parse_game(file.text("game"), "its game").spec(),
      .shape = {static_cast<int>(file.whole_number("width", 1, kMaxWidth)),
                static_cast<int>(file.whole_number("layers", 0, kMaxLayers)), architecture,
                file.metadata.contains("symmetric") && file.whole_number("symmetric", 0, 1) == 1},
      .model = model};
  for (const auto& [name, tensor] : file.tensors) {
    if (!name.starts_with(kTrainingPrefix)) weights.arrays[name] = read_array(file, name, weights);
  }
  if (!model) check_weights(weights);
  return weights;
}

const Weights& master_bot() {
  static const Weights master = read_weights(parse_tensor_file(built_in_bots().front().content));
  return master;
}

bool names_master(const std::filesystem::path& path) {
  std::error_code unreadable;
  return path == kMasterName && !std::filesystem::exists(path, unreadable);
}

Weights load_bot(const std::filesystem::path& path) {
  if (names_master(path)) return master_bot();
  std::error_code unreadable;
  const bool is_run = std::filesystem::is_directory(path, unreadable);
  const std::filesystem::path file = is_run ? path / kBotFileName : path;
  if (is_run && !std::filesystem::exists(file, unreadable)) {
    throw InputError(std::string("this folder has no ") + kBotFileName, {path});
  }
  const std::string bytes = read_tensor_bytes(file);
  try {
    return read_weights(parse_tensor_file(bytes));
  } catch (const InputError& error) {
    throw InputError(std::string("can't be used as a bot: ") + error.what(), {file});
  }
}

Games own_games(const Weights& bot) {
  if (!bot.model || bot.model->games.empty()) return Game(bot.game);
  const Node games = parse_document(bot.model->games, "its games");
  // A game that is only named would be looked for on this disk.
  if (!spells_out_games(games)) games.refuse("they are not spelt out");
  return read_games(games);
}

void save_bot(const std::filesystem::path& path, const Weights& weights) {
  const auto is_plain_bot = [](const std::filesystem::path& found) {
    try {
      const std::string bytes = read_tensor_bytes(found);
      return std::ranges::none_of(parse_tensor_file(bytes).metadata, [](const auto& entry) {
        return entry.first == kExportGameKey || entry.first.starts_with(kTrainingPrefix);
      });
    } catch (const InputError&) {
      return false;
    }
  };
  put_file(path, serialize(to_tensor_file(weights)), is_plain_bot,
           InTheWay::refuse("exists and is no plain bot file"));
}

}  // namespace boxilies
