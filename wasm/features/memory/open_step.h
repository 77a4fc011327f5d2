// The recorded or simulated step that the memory queries work on.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "features/graph/main_graph.h"
#include "features/memory/estimate.h"
#include "features/memory/step_timeline.h"
#include "features/memory/usage.h"

namespace loupe {

enum class StepOrigin { kTrace, kGraph, kFunction };
LOUPE_ENUM(StepOrigin, "trace, graph, function")

struct StepSource {
  StepOrigin origin = StepOrigin::kGraph;
  uint32_t series = 0;  // Among the run's traces, or its tags for a function from trace_export.
  int64_t batch = 1;    // For an estimate.
  bool operator==(const StepSource&) const = default;
  LOUPE_FIELDS(StepSource, origin, series, batch)
};

// A step with all that is derived from it. `plan` and `step` point into `graph`.
struct OpenStep {
  StepSource source;
  SharedGraph graph;
  std::string graph_name;                // As the Graph view knows it.
  std::shared_ptr<const StepPlan> plan;  // These two are set for an estimate.
  std::optional<EstimateNotes> notes;
  TimedStep step;
  std::vector<Usage> usage;
  std::vector<Footprint> footprints;  // By device, as is `usage`.
  std::unique_ptr<const StepTimeline> timeline;
};

// Reads or simulates a step, which may be pending. Fails if the batch size is out of range or the
// record cannot be read. The unit owns the result, which is valid until it opens another step or
// reads more.
Result<const OpenStep*> StepOf(const Scope& scope, const StepSource& source);

}  // namespace loupe
