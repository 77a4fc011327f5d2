// The memory that variables hold all the time. An optimizer's slots are variables too.
//
// Grappler's peak sees a variable only as the output of the op that reads it, for as long as that
// output is needed. What a device must have room for is its variables, and on top of them the peak
// of all tensors that are not just another name for a variable.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "features/memory/step.h"
#include "features/memory/step_plan.h"
#include "model/graph/shape_inference.h"

namespace loupe {

// Every variable of a graph, whether or not the step uses it, and the frozen weights that it uses.
struct GraphVariables {
  struct Variable {
    int64_t bytes = 0;
    std::string device;  // Where the plan puts it.
    // Whether the graph asks for that device. If not, the variable is where it is first read.
    bool is_pinned = false;
  };
  std::vector<Variable> all;

  // By the name of an op whose first output is a variable's handle or its memory: which variable.
  std::unordered_map<std::string, uint32_t> aliases;

  int64_t bytes = 0;         // Without frozen weights.
  bool has_unsized = false;  // The graph does not give the size of some, as PyTorch's never do.
};

// `inference` must be that of the plan's graph. The result borrows nothing.
GraphVariables VariablesOf(const StepPlan& plan, const Inference& inference);

struct Footprint {
  int64_t variable_bytes = 0;
  int64_t total_bytes = 0;  // The variables and the peak of the other tensors.
};

// By device of `step`, which may have been recorded or simulated from the variables' graph.
std::vector<Footprint> FootprintsOf(const TimedStep& step, const GraphVariables& variables);

}  // namespace loupe
