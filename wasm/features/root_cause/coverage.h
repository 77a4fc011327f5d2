#pragma once

#include "features/data_flow/data_flow.h"

namespace loupe {

// What is missing from a dump. The files do not say how the dump was configured, so this is
// inferred from what they hold.
struct Coverage {
  bool has_health = false;    // Some value says whether it is finite.
  bool lost_records = false;  // The circular buffer dropped some.
  bool is_filtered = false;   // op_regex or tensor_dtypes left out some float tensors.

  // A function that was made ready for recording and never ran, as when XLA refuses it.
  uint32_t unrun_graph = kNone;

  // An execution of a function whose ops were not recorded, because it was compiled or traced
  // before.
  uint32_t untraced_call = kNone;
};

Coverage CoverageOf(const DataFlow& flow);

}  // namespace loupe
