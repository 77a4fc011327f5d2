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

// The choices for the `step` of ReadCosts(). For a run, these are the tags of the traced steps that
// belong to this graph, oldest first. For a dump, they are all calls and the one with the first
// NaN.
std::vector<std::string> StepsOf(const Scope& scope, const ShownGraph& shown);

// Fills `shown.costs` from the traced step whose tag is `step`, or from the last one if there is no
// such tag. Without a traced step, sizes are estimated from shapes. If the read fails or is
// pending, it fills in those estimates and returns the problem.
std::optional<Problem> ReadCosts(const Scope& scope, const std::string& step, ShownGraph& shown);

// These require ReadCosts().

// The device that the node ran on, or else the one that it asks for. This and the functions below
// require an earlier call of ReadCosts().
std::string DeviceOf(const ShownGraph& shown, uint32_t node);

// The colourings for which there is data. The first is the default.
std::vector<GraphColouring> ColouringsOf(const ShownGraph& shown);

// Either `categories`, which index `names`, or `amounts`. Both are indexed by node.
struct NodeColours {
  std::vector<std::string> names;
  std::vector<uint32_t> categories;  // kNone where it is unknown.
  std::vector<std::optional<double>> amounts;
};

NodeColours ColourNodes(const ShownGraph& shown, const graph::Hierarchy& hierarchy,
                        GraphColouring colouring);

}  // namespace loupe
