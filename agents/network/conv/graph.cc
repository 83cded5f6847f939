#include "agents/network/graph.h"

namespace boxilies::conv {

Graph graph(const Weights&, const Game&) { return {}; }

}  // namespace boxilies::conv
