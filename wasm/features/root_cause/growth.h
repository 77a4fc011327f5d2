// Tells an overflow that built up over time from one that came at once.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "features/data_flow/data_flow.h"

namespace loupe {

enum class Onset {
  kAtOnce,     // The first time that the op ran.
  kSudden,     // After runs in which its values kept their size, or which no update connects.
  kLater,      // After such runs or after growth: the record does not tell.
  kOverSteps,  // Its values grew from step to step.
  kInLoop,     // They grew from one iteration of a loop to the next, within a step.
};
LOUPE_ENUM(Onset, "at_once, sudden, later, over_steps, in_loop")

struct Growth {
  Onset onset = Onset::kAtOnce;
  uint32_t finite_runs = 0;  // The steps or iterations before the overflow.

  // The op's largest magnitude in the last few of them, in order. Empty if the dump records no
  // values, and then `onset` is only what the shape of the program suggests.
  std::vector<double> largest;
  LOUPE_FIELDS(Growth, onset, finite_runs, largest)
};

// `value` is the first of its op to have overflowed.
Growth GrowthBefore(const DataFlow& flow, Value value);

}  // namespace loupe
