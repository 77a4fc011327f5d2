// Joins the signs in a training's curves into incidents: NaN, divergence, collapse, spikes and
// overfitting.
#pragma once

#include <vector>

#include "features/findings/finding.h"
#include "features/findings/roles.h"

namespace loupe {

// Looks at the points that count, and reads no file. The findings are in no order.
Findings FindIncidents(const std::vector<CastMetric>& cast, bool purge);

}  // namespace loupe
