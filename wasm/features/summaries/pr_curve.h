// Precision-recall curves, as the pr_curves plugin logs them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/tensor/tensor.h"

namespace loupe {

// What a classifier does when it calls every score from `threshold` up positive.
struct PrPoint {
  double threshold = 0;
  double true_positives = 0;
  double false_positives = 0;
  double true_negatives = 0;
  double false_negatives = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  LOUPE_FIELDS(PrPoint, threshold, true_positives, false_positives, true_negatives, false_negatives,
               precision, recall, f1)
};

struct PrCurve {
  // By rising threshold, and evenly picked if there are over a thousand. Thresholds at which
  // nothing is called positive have no precision, and are left out.
  std::vector<PrPoint> points;
  uint64_t non_finite = 0;  // Thresholds that are left out for a NaN or an infinity.
  // These two are computed from all thresholds, not only the picked ones. Average precision is the
  // sum of each gain in recall times the precision there.
  std::optional<double> average_precision;
  std::optional<PrPoint> best_f1;
  LOUPE_FIELDS(PrCurve, points, non_finite, average_precision, best_f1)
};

// Fails with "bad_summary" unless `tensor` has the plugin's shape, [6, thresholds].
Result<PrCurve> ReadPrCurve(const Tensor& tensor);

}  // namespace loupe
