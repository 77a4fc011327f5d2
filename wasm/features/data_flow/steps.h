// Says in which step of training a value was computed. Only a recorder writes that down. Otherwise
// it is counted from calls or from backward passes, and so is right only if the dump lost no
// records.
#pragma once

#include <cstdint>
#include <optional>

#include "features/data_flow/data_flow.h"

namespace loupe {

struct TrainingStep {
  Phase phase = Phase::kUnknown;

  // From 1. In validation, the last training step before it. Absent if the record does not tell.
  std::optional<uint32_t> number;
};

TrainingStep StepOf(const DataFlow& flow, Value value);

// Whether the value was computed in a function of an input pipeline, which belongs to no step.
bool IsInPipeline(const DataFlow& flow, Value value);

}  // namespace loupe
