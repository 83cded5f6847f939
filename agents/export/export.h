#pragma once

#include <filesystem>

#include "agents/network/weights.h"

// A bot for use outside this project. `game` is any that the network can play. Bad input throws
// InputError, and no failure leaves a part of an export or harms what an export didn't write.
namespace boxilies {

// A folder that CMake builds into a library with a C header.
void export_c(const Weights& weights, const Game& game, const std::filesystem::path& folder);

// The network as one file. Returns the path of the test vectors that it writes beside it.
std::filesystem::path export_onnx(const Weights& weights, const Game& game,
                                  const std::filesystem::path& path);

}  // namespace boxilies
