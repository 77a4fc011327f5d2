// The graphs that a unit of any kind holds.
#pragma once

#include <string>
#include <vector>

#include "api/scope.h"
#include "graph/model.h"

namespace loupe {

struct GraphSource {
  // "ops", a Keras model's tag, "TAG/N" for a traced function, or the id of a dump's graph.
  std::string name;
  std::string label;
  LOUPE_FIELDS(GraphSource, name, label)
};

// The name of the graph that a run or a model has as its own.
constexpr std::string_view kOwnGraph = "ops";

// The first is the one to show at first.
Result<std::vector<GraphSource>> ListGraphs(const Scope& scope);

// Of a run or a model. `name` must come from ListGraphs().
Result<graph::TypedGraph> ReadNamedGraph(const Scope& scope, const std::string& name);

}  // namespace loupe
