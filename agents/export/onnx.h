#pragma once

#include <string>

#include "agents/network/weights.h"

namespace boxilies {

// The bytes with which each model written here starts.
std::string onnx_signature();
// A model that computes from observations and masks of `game` what predict() does.
std::string onnx_model(const Weights& weights, const Game& game);

}  // namespace boxilies
