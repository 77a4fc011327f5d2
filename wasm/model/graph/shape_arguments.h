#pragma once

namespace loupe {

namespace pb {
class Graph;
}

// A traced function's graph, as it was before optimisation, does not say what shapes its variables
// have. The graph after optimisation does. This copies them over, argument by argument.
void CopyArgumentShapes(const pb::Graph& optimised, pb::Graph& graph);

}  // namespace loupe
