#pragma once

#include <memory>

#include "model/graph/graph_set.h"
#include "workspace/scope.h"

namespace loupe {

using SharedGraph = std::shared_ptr<const pb::Graph>;

// The op graph of a run, which is empty if it has none, or of a model. It is parsed once, and
// cached.
Result<SharedGraph> MainGraphOf(const Scope& scope);

}  // namespace loupe
