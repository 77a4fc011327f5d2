// What the colours of a graph's boxes stand for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "features/graph/shown_graph.h"

namespace loupe {

enum class GraphColouring { kOpType, kDevice, kTime, kMemory, kHealth };
LOUPE_ENUM(GraphColouring, "op_type, device, time, memory, health")

// The categories of GraphColouring::kHealth, from good to bad.
constexpr std::array<const char*, 4> kHealthNames = {"Finite", "Inf", "NaN or Inf", "NaN"};

// The tags of the recorded steps that speak of this graph, oldest first. For a dump, the
// choice between all calls and the one with the first NaN.
std::vector<std::string> StepsOf(const Scope& scope, const ShownGraph& shown);

// Fills `shown.costs` from a step, or from the last if there is none of that tag. Without any,
// sizes come from shapes. A step that cannot be read gives a problem, and is then treated as
// absent.
std::optional<Problem> ReadCosts(const Scope& scope, const std::string& step, ShownGraph& shown);

// These require ReadCosts().

std::string DeviceOf(const ShownGraph& shown, uint32_t node);

// Those for which there is data. The first is the default.
std::vector<GraphColouring> ColouringsOf(const ShownGraph& shown);

// Either categories or amounts, by node.
struct NodeColours {
  std::vector<std::string> names;
  std::vector<uint32_t> categories;  // kNone where it is unknown.
  std::vector<std::optional<double>> amounts;
};

NodeColours ColourNodes(const ShownGraph& shown, const graph::Hierarchy& hierarchy,
                        GraphColouring colouring);

}  // namespace loupe
