#pragma once

#include <filesystem>
#include <string>

#include "agents/export/output.h"
#include "agents/network/architecture.h"

// A bot for use outside this project. `game` is any that the network can play. Bad input throws
// InputError, and no failure leaves a part of an export or harms what an export didn't write.
namespace boxilies {

// A folder that CMake builds into a library with a C header.
void export_c(const Weights& weights, const Game& game, const std::filesystem::path& folder);

// The network as one file. Returns the path of the test vectors that it writes beside it.
std::filesystem::path export_onnx(const Weights& weights, const Game& game,
                                  const std::filesystem::path& path);

// The folder of a library that plays `game`: c/, the project's own rules, network and search, and
// the weights as source code.
Files c_library(const Weights& weights, const Game& game);

// The bytes with which each model written here starts.
std::string onnx_signature();
// A model that computes from observations and masks of `game` what predict() does.
std::string onnx_model(const Weights& weights, const Game& game);

}  // namespace boxilies
