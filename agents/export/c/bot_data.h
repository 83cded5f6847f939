#pragma once

#include "agents/network/weights.h"

// The exporter writes bot_data.cc, which defines these.
namespace boxilies {

GameSpec exported_game();
Weights exported_weights();

}  // namespace boxilies
