#pragma once

#include "model/graph/model.h"

namespace loupe::graph {

// A function of `library` as a graph of its own, with a node for each argument and each result.
TypedGraph BodyOf(const pb::Graph& library, const pb::Function& function);

// Null if the graph's library has none of that name.
const pb::Function* FindFunction(const pb::Graph& graph, Bytes name);

}  // namespace loupe::graph
