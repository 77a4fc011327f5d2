#include "features/summaries/pr_curve.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "features/summaries/points.h"

namespace loupe {
namespace {

constexpr int64_t kRows = 6;
constexpr int64_t kMostThresholds = 4'000'000;
constexpr uint64_t kMostPoints = 1024;

PrPoint PointAt(const Tensor& tensor, uint64_t column) {
  const uint64_t columns = tensor.shape()[1];
  const auto row = [&](uint64_t index) { return tensor.Number(index * columns + column); };
  const double threshold =
      static_cast<double>(column) / static_cast<double>(std::max<uint64_t>(columns - 1, 1));
  PrPoint point{threshold, row(0), row(1), row(2), row(3), row(4), row(5)};
  const double sum = point.precision + point.recall;
  point.f1 = sum > 0 ? 2 * point.precision * point.recall / sum : 0;
  return point;
}

}  // namespace

Result<PrCurve> ReadPrCurve(const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  if (!tensor.info().is_real() || shape.size() != 2 || shape[0] != kRows ||
      shape[1] > kMostThresholds) {
    return WrongForm(tensor,
                     "six rows of numbers for up to " + Counted(kMostThresholds, "threshold"));
  }
  const uint64_t columns = shape[1];
  const uint64_t stride = columns / kMostPoints + 1;
  PrCurve curve;
  double recall_above = 0;
  for (uint64_t column = columns; column-- > 0;) {
    const PrPoint point = PointAt(tensor, column);
    if (point.true_positives == 0 && point.false_positives == 0) continue;
    if (!std::isfinite(point.precision) || !std::isfinite(point.recall)) {
      ++curve.non_finite;
      continue;
    }
    curve.average_precision =
        curve.average_precision.value_or(0) + (point.recall - recall_above) * point.precision;
    recall_above = point.recall;
    if (!curve.best_f1 || point.f1 > curve.best_f1->f1) curve.best_f1 = point;
    if (column % stride == 0 || curve.points.empty()) curve.points.push_back(point);
  }
  std::reverse(curve.points.begin(), curve.points.end());
  return curve;
}

}  // namespace loupe
