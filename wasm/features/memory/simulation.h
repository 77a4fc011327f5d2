#pragma once

#include "features/memory/step.h"
#include "features/memory/step_plan.h"
#include "model/graph/shape_inference.h"

namespace loupe {

// Runs a plan on simulated devices, with the shapes that Infer() found for its graph. A device runs
// one op at a time, in the order in which they became ready. A tensor is copied once to each other
// device that needs it, over a channel that carries one at a time. The result borrows the plan's
// graph.
TimedStep Simulate(const StepPlan& plan, const Inference& inference);

}  // namespace loupe
