// Findings in a training's history and clock: its restarts and stalls.
#pragma once

#include <vector>

#include "features/findings/finding.h"
#include "features/findings/roles.h"

namespace loupe {

// `attempts` are the training's attempts as trainings of their own, or empty if it cannot be split.
// Each restart then says what went wrong in the part that it superseded.
std::vector<Finding> FindRestarts(const Training& training, const std::vector<CastMetric>& cast,
                                  const std::vector<const Training*>& attempts);

// By the points of the leading tag that count, those of its first writer.
std::vector<Finding> FindStallsIn(const Training& training, const std::vector<CastMetric>& cast);

}  // namespace loupe
