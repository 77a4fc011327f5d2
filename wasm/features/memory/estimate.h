// Estimates a step's memory from its graph alone, and finds the largest batch size that fits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/memory/step.h"
#include "features/memory/step_plan.h"
#include "features/memory/variables.h"

namespace loupe {

constexpr int64_t kMaxBatch = int64_t{1} << 30;

// How much of training a step holds. Only the last says what training needs.
enum class StepKind { kForwardPass, kGradients, kTrainingStep };
LOUPE_ENUM(StepKind, "forward_pass, gradients, training_step")

// What an estimate rests on. Lists hold their first few.
struct EstimateNotes {
  std::vector<std::string> targets;
  std::vector<std::string> batched_inputs;  // Empty if no input leaves its batch size unknown.
  uint32_t tensors = 0;
  uint32_t unknown_sizes = 0;
  std::vector<std::string> unknown_from;  // The types of the ops at which sizes get lost.
  uint32_t assumed_dtypes = 0;            // Taken to have four bytes an element.
  uint32_t loops = 0;                     // Each counted as one round.
  int64_t variable_bytes = 0;             // On all devices.
  bool has_unsized_variables = false;
  StepKind kind = StepKind::kForwardPass;
  LOUPE_FIELDS(EstimateNotes, targets, batched_inputs, tensors, unknown_sizes, unknown_from,
               assumed_dtypes, loops, variable_bytes, has_unsized_variables, kind)
};

struct Estimate {
  TimedStep step;
  GraphVariables variables;
  EstimateNotes notes;
};

// Infers shapes for the batch size `batch`, from 1 to kMaxBatch, and simulates the step. The result
// borrows the plan's graph.
Estimate EstimateStep(const StepPlan& plan, int64_t batch);

struct BatchFit {
  std::optional<int64_t> batch;  // Absent if not even a batch of 1 fits.
  bool is_unbounded = false;     // The search ended at kMaxBatch.

  // At that batch, or at 1: the highest peak of any device, and the footprint of the fullest.
  int64_t peak_bytes = 0;
  int64_t variable_bytes = 0;
  int64_t total_bytes = 0;
  LOUPE_FIELDS(BatchFit, batch, is_unbounded, peak_bytes, variable_bytes, total_bytes)
};

// A batch at which no device's total is above `budget_bytes`, while at one more some device's is.
BatchFit LargestBatch(const StepPlan& plan, int64_t budget_bytes);

}  // namespace loupe
