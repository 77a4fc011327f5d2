// Computes a formula over every point of a training that counts.
#pragma once

#include <string>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/training/training.h"

namespace loupe {

// A metric of one training, for the formula of another, which another engine may hold.
struct MetricPoints {
  std::string metric;
  Float64Array steps;  // Rising.
  Float64Array wall_times;
  Float64Array values;
  LOUPE_FIELDS(MetricPoints, metric, steps, wall_times, values)
};

// Where several points share a step, as those of ranks do, it has their mean. Fails for a metric
// that the training lacks, that steps cannot order, or that has over two million steps.
Result<MetricPoints> PointsOfMetric(const Training& training, const std::string& metric,
                                    bool purge);

// `text` is a formula. The result has a writer for each that its metrics have. Where two operands
// were logged at different steps, it has the steps of the one with fewer points, and the other is
// interpolated there but never extended. Fails with "no_such_metric" or "bad_formula".
Result<Series> Derive(const Training& training, const std::string& text,
                      const std::vector<MetricPoints>& baseline, bool purge);

}  // namespace loupe
