// Half the nodes of a real graph only hand a constant, a shape or a variable to another. These are
// merged into the node that they serve, and get no box of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "model/graph/model.h"

namespace loupe::graph {

struct NodeMerge {
  uint32_t target = 0;    // The node itself, if it is drawn.
  bool has_edges = true;  // Whether its edges are drawn, as those of its target.
};

// By node. Those in `must_show` stay as they are.
std::vector<NodeMerge> MergeHelperNodes(const Model& model, const std::vector<bool>& must_show);

}  // namespace loupe::graph
