// Which nodes of a graph make up one step, and where they run. None of it depends on shapes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/graph/flat_graph.h"

namespace loupe {

struct StepPlan {
  FlatGraph graph;
  std::vector<uint32_t> targets;  // The nodes that the step is run for.
  std::vector<std::string> devices;

  // By node. The rest is set only for the nodes that run, and `device` for variables too.
  std::vector<bool> runs;
  std::vector<uint32_t> device;
  std::vector<std::string> name;
};

// A graph does not say what is fetched from it, and also holds initialisers and savers. The step
// is what updates variables or gives a function's results; failing that, what follows from the
// inputs; failing that, everything. The plan borrows `graph`.
StepPlan PlanStep(const pb::Graph& graph);

// Whether the op makes a variable, or a handle to one.
bool IsVariable(std::string_view op);

// "/gpu:1" becomes "/job:localhost/replica:0/task:0/device:GPU:1". `type`, such as "CPU", is used
// if `name` gives none.
std::string FullDeviceName(std::string_view name, std::string_view type);

}  // namespace loupe
