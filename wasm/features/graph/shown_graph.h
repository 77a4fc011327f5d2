// Loads the graph that a request names. Each unit caches the last one, with its hierarchy and
// layout.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "features/graph/dump_graph.h"
#include "features/graph/hierarchy.h"
#include "features/graph/scene.h"
#include "model/tensor/tensor.h"

namespace loupe {

struct GraphAddress {
  std::string graph;     // A GraphSource::name. An unknown one, such as "", means the first.
  std::string function;  // A function to show in place of the graph, or "".
  bool simplifies = true;
  LOUPE_FIELDS(GraphAddress, graph, function, simplifies)
};

struct GraphFunction {
  std::string name;
  std::string label;
  uint32_t nodes = 0;
  LOUPE_FIELDS(GraphFunction, name, label, nodes)
};

// What a recorded step says of one node.
struct NodeCost {
  std::optional<double> micros;
  std::optional<double> bytes;
  std::string device;
};

struct ShownGraph {
  ShownGraph(std::string name, std::string function, graph::TypedGraph typed)
      : name(std::move(name)), function(std::move(function)), model(std::move(typed)) {}

  // The functions that a node calls. In a dump these go by name, and so are likely, not certain.
  std::vector<GraphFunction> CalledBy(uint32_t node) const;

  // Computed on first use. The reference is valid until a call with the other value of
  // `simplifies`.
  const graph::Hierarchy& Hierarchy(bool simplifies);

  // Requires an earlier call of Hierarchy(). The reference is valid until either function is called
  // with another argument.
  const graph::Scene& Scene(const std::vector<bool>& is_open);

  std::string name;
  std::string function;
  std::string function_label;
  graph::Model model;
  std::shared_ptr<const pb::Graph> definition;
  std::shared_ptr<const pb::Graph> library;  // Null for a dump.
  std::vector<GraphFunction> functions;      // By name.
  std::vector<OpHealth> healths;             // Empty but for a dump.
  std::optional<uint32_t> first_bad_call;

  // ReadCosts() sets these: the step that was read, and a cost for each node.
  std::optional<std::string> costs_step;
  std::vector<NodeCost> costs;

 private:
  std::optional<graph::Hierarchy> hierarchy_;
  bool simplifies_ = true;
  std::optional<graph::Scene> scene_;
  std::vector<bool> is_open_;
};

// The unit owns what these two return. It is valid until the unit reads more or, for ShowGraph(),
// shows another graph. Both may be pending. ShowGraph() fails if the unit has no graph, or if the
// graph cannot be read or lacks the function.
Result<const std::vector<GraphSource>*> GraphsOf(const Scope& scope);
Result<ShownGraph*> ShowGraph(const Scope& scope, const GraphAddress& address);

// A tensor in an attribute of a graph's node.
struct ConstantAddress {
  std::string graph;
  std::string function;
  std::string node;
  std::string attribute;
  bool operator==(const ConstantAddress&) const = default;
  LOUPE_FIELDS(ConstantAddress, graph, function, node, attribute)
};

// Calls ShowGraph(), and so may be pending or fail. Throws if there is no such node.
Result<Tensor> GraphConstant(const Scope& scope, const ConstantAddress& address);

}  // namespace loupe
