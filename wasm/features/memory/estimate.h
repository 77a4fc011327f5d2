// Memory from the graph alone, and what the batch size does to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/memory/step.h"
#include "features/memory/step_plan.h"

namespace loupe {

constexpr int64_t kMaxBatch = int64_t{1} << 30;

// What an estimate rests on. Lists hold their first few.
struct EstimateNotes {
  std::vector<std::string> targets;
  std::vector<std::string> batched_inputs;  // Empty if no input leaves its batch size unknown.
  uint32_t tensors = 0;
  uint32_t unknown_sizes = 0;
  std::vector<std::string> unknown_from;  // The types of the ops at which sizes get lost.
  uint32_t assumed_dtypes = 0;            // Taken to have four bytes an element.
  uint32_t loops = 0;                     // Each counted as one round.
  int64_t variable_bytes = 0;
  LOUPE_FIELDS(EstimateNotes, targets, batched_inputs, tensors, unknown_sizes, unknown_from,
               assumed_dtypes, loops, variable_bytes)
};

struct Estimate {
  TimedStep step;
  EstimateNotes notes;
};

Estimate EstimateStep(const StepPlan& plan, int64_t batch);

struct BatchFit {
  std::optional<int64_t> batch;  // Absent if not even a batch of 1 fits.
  int64_t peak_bytes = 0;        // On the worst device, at that batch or at 1.
  bool is_unbounded = false;     // The search ended at kMaxBatch.
  LOUPE_FIELDS(BatchFit, batch, peak_bytes, is_unbounded)
};

// A batch at which no device's peak is above `budget_bytes`, while at one more some device's is.
BatchFit LargestBatch(const StepPlan& plan, int64_t budget_bytes);

}  // namespace loupe
