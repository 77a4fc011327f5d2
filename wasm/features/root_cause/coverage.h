#pragma once

#include "features/data_flow/data_flow.h"

namespace loupe {

// What a dump does not show. The files do not say so themselves, so this goes by evidence.
struct Coverage {
  bool has_health = false;    // Some value says whether it is finite.
  bool lost_records = false;  // The circular buffer dropped some.
  bool is_filtered = false;   // op_regex or tensor_dtypes left out some float tensors.
};

Coverage CoverageOf(const DataFlow& flow);

}  // namespace loupe
