#pragma once

#include <memory>

#include "api/scope.h"

namespace loupe {

using SharedGraph = std::shared_ptr<const pb::Graph>;

// The graph of a run, which is empty if it has none, or of a model. It is parsed once, and kept.
Result<SharedGraph> MainGraphOf(const Scope& scope);

}  // namespace loupe
