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

// What runs are compared by: raw values, from all the points that a chart shows.
struct MetricStats {
  std::optional<MetricPoint> last;  // At the highest step. It may be NaN or infinite.
  std::optional<MetricPoint> min;   // Of the finite values, at the first step that reaches it.
  std::optional<MetricPoint> max;
  LOUPE_FIELDS(MetricStats, last, min, max)
};

// Lightning logs hp_metric = -1 at step 0 to reserve a column. Such points are left out.
MetricStats StatsOf(const Series& series, bool purge);

}  // namespace loupe
