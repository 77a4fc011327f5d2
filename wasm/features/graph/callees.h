// The functions that a graph calls, at any depth.
#pragma once

#include <string>
#include <vector>

#include "features/graph/shown_graph.h"
#include "model/dump/dump.h"

namespace loupe {

struct CalleeNode {
  Bytes name;
  Bytes type;
};

// It borrows from the graph.
struct Callee {
  Bytes name;
  Bytes label;              // In a dump, the name is an id.
  uint32_t caller = kNone;  // Its position in the same list, or kNone for the graph that is shown.
  std::vector<CalleeNode> nodes;
};

// Each once, by its shortest way. At the top of a graph, the functions that nothing calls follow.
// `dump` is null unless the graph is a dump's.
std::vector<Callee> CalleesOf(const ShownGraph& shown, const Dump* dump);

// The functions to enter, outermost first, to arrive in callees[index].
std::vector<std::string> TrailTo(const std::vector<Callee>& callees, uint32_t index);

// The top of a SavedModel of TensorFlow 2 only calls its signatures and savers. Returns the trail
// from there to the model, which is empty for any other graph.
std::vector<std::string> TrailToModel(const pb::Graph& graph);

}  // namespace loupe
