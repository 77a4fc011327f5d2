// The last, least and greatest value of a metric, by which runs are compared.
#pragma once

#include <optional>
#include <string>

#include "base/reflect.h"
#include "model/series/series.h"

namespace loupe {

struct MetricPoint {
  double value = 0;
  std::string step;  // In decimal, because a double does not hold every step.
  LOUPE_FIELDS(MetricPoint, value, step)
};

// From the unsmoothed values of all the points that a chart shows. A member is absent if no point
// qualifies.
struct MetricStats {
  std::optional<MetricPoint> last;  // As LastOf() chooses it. It may be NaN or infinite.
  std::optional<MetricPoint> min;   // Of the finite values, at the first step that reaches it.
  std::optional<MetricPoint> max;
  LOUPE_FIELDS(MetricStats, last, min, max)
};

// Leaves out the hp_metric = -1 that Lightning logs at step 0 to reserve a column.
MetricStats StatsOf(const Series& series, bool purge);

}  // namespace loupe
