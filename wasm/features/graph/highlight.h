// What lies upstream and downstream of a selection.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "model/graph/model.h"

namespace loupe::graph {

// How far to go. On a side that is not named, only direct neighbours are marked.
enum class GraphReach { kNeighbours, kUpstream, kDownstream, kBoth };
LOUPE_ENUM(GraphReach, "neighbours, upstream, downstream, both")

// A bit mask, in which kBoth has the bits of both sides.
enum class GraphSide : uint8_t { kNone, kUpstream, kDownstream, kBoth };
LOUPE_ENUM(GraphSide, "none, upstream, downstream, both")

inline void Add(GraphSide& sides, GraphSide side) {
  sides = static_cast<GraphSide>(static_cast<uint8_t>(sides) | static_cast<uint8_t>(side));
}

// Indexed as the model's nodes and edges.
struct Highlight {
  std::vector<GraphSide> nodes;
  std::vector<GraphSide> edges;
};

// `is_chosen` is indexed by node. Edges between two chosen nodes are not marked.
Highlight HighlightOf(const Model& model, const std::vector<bool>& is_chosen, GraphReach reach);

}  // namespace loupe::graph
