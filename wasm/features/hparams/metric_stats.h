// The last, least and greatest value of a metric, by which runs are compared.
#pragma once

#include <optional>
#include <string>

#include "base/reflect.h"
#include "model/series/run.h"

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
  std::optional<MetricPoint>
      tail;  // The mean of the last tenth of the points, or of the last three.
  uint32_t tail_points = 0;

  // It is a loss that fell to exactly 0 and stayed, as Hugging Face logs a NaN. The figures are of
  // the points before that.
  bool is_dead = false;
  LOUPE_FIELDS(MetricStats, last, min, max, tail, tail_points, is_dead)
};

// Of the run's series `id`. Leaves out the placeholders that Lightning logs at step 0, such as
// hp_metric = -1.
MetricStats StatsOf(const Run& run, uint32_t id, bool purge);

}  // namespace loupe
