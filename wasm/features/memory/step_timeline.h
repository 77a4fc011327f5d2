// A recorded or simulated step in the model of profiles, so that one timeline draws both.
#pragma once

#include <cstdint>
#include <vector>

#include "features/memory/instant.h"
#include "features/memory/step.h"
#include "model/trace/trace_layout.h"

namespace loupe {

// A device is the track of the same number, and an op the span.
struct StepTimeline {
  explicit StepTimeline(const TimedStep& step);

  uint32_t RowsOf(uint32_t device) const;

  Trace trace;
  const TraceLayout layout;
};

// Up to `count` ops, the slowest first. Ops that took no time are left out.
std::vector<OpReport> SlowestOps(const TimedStep& step, size_t count);

}  // namespace loupe
