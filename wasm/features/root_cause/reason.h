// Explains in words how a NaN or an infinity arose.
#pragma once

#include <optional>
#include <string>

#include "features/root_cause/culprit.h"
#include "features/root_cause/growth.h"

namespace loupe {

struct Reason {
  std::string what;  // "log of zero"
  Remedy remedy = Remedy::kNone;
  std::optional<Growth> growth;  // For an overflow.
};

// Says in plain words how a lineage's origin got its fault, as far as the record supports.
// `culprit` must be CulpritOf(flow, lineage).
Reason ReasonFor(const DataFlow& flow, const Lineage& lineage, const Culprit& culprit);

// Which part of a batch a lineage's data was, such as "the labels". "the data" if that is unknown.
std::string DataName(const DataFlow& flow, const Lineage& lineage);

}  // namespace loupe
