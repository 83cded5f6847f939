#pragma once

#include "agents/network/weights.h"

namespace boxilies {

// Gives `to` all that `from` has learned and that means the same in its game: the layers, and the
// rows and columns of the cells, arrows and stones that both games have. Boards are laid on each
// other at their top left corners. Throws InputError unless both have the same NetworkShape.
void transfer_weights(const Weights& from, Weights& to);

}  // namespace boxilies
