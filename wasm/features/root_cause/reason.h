// Explains in words how a NaN or an infinity arose.
#pragma once

#include <string>

#include "features/root_cause/lineage.h"

namespace loupe {

struct Reason {
  std::string what;    // "log of zero"
  std::string remedy;  // A sentence, or empty.
};

// Says in plain words how a lineage's origin got its fault, as far as the record supports.
Reason ReasonFor(const DataFlow& flow, const Lineage& lineage);

}  // namespace loupe
