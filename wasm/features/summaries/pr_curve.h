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
  // These two are of all thresholds. The first sums each gain in recall times the precision there.
  std::optional<double> average_precision;
  std::optional<PrPoint> best_f1;
  LOUPE_FIELDS(PrCurve, points, non_finite, average_precision, best_f1)
};

Result<PrCurve> ReadPrCurve(const Tensor& tensor);

}  // namespace loupe
