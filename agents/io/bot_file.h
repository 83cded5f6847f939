#pragma once

#include <filesystem>
#include <string_view>

#include "agents/io/tensor_file.h"
#include "agents/network/architecture.h"
#include "env/game/sets/games.h"

namespace boxilies {

// In a run folder.
inline constexpr const char* kBotFileName = "bot.safetensors";
// A checkpoint is a bot file with more in it. The names of its other tensors start with this.
inline constexpr std::string_view kTrainingPrefix = "training/";

// The built-in bot, which plays every game.
inline constexpr const char* kMasterName = "master";
const Weights& master_bot();
// A path that exists is a path, even if it is called so.
bool names_master(const std::filesystem::path& path);

// A bot file, a checkpoint, a run folder or `master`. Throws InputError with the file and the
// cause.
Weights load_bot(const std::filesystem::path& path);
// Its game, or the set that a user's model was made for.
Games own_games(const Weights& bot);
// It replaces only a bot file: no checkpoint, and no export's.
void save_bot(const std::filesystem::path& path, const Weights& weights);

// In the metadata of an export's bot.
inline constexpr const char* kExportGameKey = "export_game";

// The result holds views of `weights`.
TensorFile to_tensor_file(const Weights& weights);
void add_array(TensorFile& file, const std::string& name, const Array& array);
// These throw InputError. The arrays of a user's model are raw.
Array read_array(const TensorFile& file, const std::string& name, const Weights& owner);
Weights read_weights(const TensorFile& file);

}  // namespace boxilies
