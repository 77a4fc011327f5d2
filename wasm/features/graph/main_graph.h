#pragma once

#include <memory>

#include "model/graph/graph_set.h"
#include "workspace/scope.h"

namespace loupe {

using SharedGraph = std::shared_ptr<const pb::Graph>;

// The op graph of a run or of a model's file. It is empty for a run that has none. The first call
// reads and parses it, which may be pending or fail, and the unit caches it until it reads more.
Result<SharedGraph> MainGraphOf(const Scope& scope);

}  // namespace loupe
