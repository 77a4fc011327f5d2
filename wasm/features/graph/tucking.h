// Half the nodes of a real graph only hand a constant, a shape or a variable to another. These are
// tucked into the node that they serve, and get no box of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "model/graph/model.h"

namespace loupe::graph {

struct Tuck {
  uint32_t host = 0;      // The node itself, if it is drawn.
  bool has_edges = true;  // Whether its edges are drawn, as those of its host.
};

// By node. Those in `must_show` stay as they are.
std::vector<Tuck> TuckHelpers(const Model& model, const std::vector<bool>& must_show);

}  // namespace loupe::graph
