// Half the nodes of a real graph only hand a constant, a shape or a variable to another. These
// helpers get no box of their own: each is merged into the box of a node that it serves.
#pragma once

#include <cstdint>
#include <vector>

#include "model/graph/model.h"

namespace loupe::graph {

struct NodeMerge {
  uint32_t target = 0;    // The node whose box stands for it. If not merged, itself.
  bool has_edges = true;  // Whether its edges are drawn, as edges of the target.
};

// Both `must_show` and the result are indexed by node. A node that must show is never merged.
std::vector<NodeMerge> MergeHelperNodes(const Model& model, const std::vector<bool>& must_show);

}  // namespace loupe::graph
