// Turns a lineage's origin into the op and the line that a person would blame. They differ from the
// origin's own for a gradient, for a variable that was loaded with a bad value, and for data that
// the program masks too late.
#pragma once

#include <optional>
#include <vector>

#include "features/data_flow/gradients.h"
#include "features/data_flow/steps.h"
#include "features/data_flow/variables.h"
#include "features/root_cause/lineage.h"

namespace loupe {

struct Culprit {
  Link link;               // One of the lineage's, as a rule the first.
  uint32_t stack = kNone;  // Whose innermost frame of the user's code is the line to look at.
  bool is_gradient = false;
  bool is_masked_late = false;  // It computes with data whose holes the program knows of.
  std::optional<Forward> forward;
  SlopeSuspects suspects;  // If the gradient was not traced. `forward` is then the first.
  std::optional<UnseenWrite> write;

  // The op to speak of.
  Value op() const { return forward ? forward->value : link.value; }
};

Culprit CulpritOf(const DataFlow& flow, const Lineage& lineage);

// StepOf(), without a number that lost records would make wrong.
TrainingStep StepInRecord(const DataFlow& flow, const Coverage& coverage, Value value);

// For a value from an input pipeline, the step that took its batch. None for one that was loaded.
TrainingStep StepOfCulprit(const DataFlow& flow, const Coverage& coverage, const Lineage& lineage,
                           const Culprit& culprit);

}  // namespace loupe
