// The functions in a graph's library.
#pragma once

#include "model/graph/model.h"

namespace loupe::graph {

// A function of `library` as a graph of its own, with a node for each argument and each result. The
// result is a copy, and borrows nothing.
TypedGraph BodyOf(const pb::Graph& library, const pb::Function& function);

// A pointer into `graph`, or null if its library has no function of that name.
const pb::Function* FindFunction(const pb::Graph& graph, Bytes name);

}  // namespace loupe::graph
