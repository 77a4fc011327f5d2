#include "features/projector/nearest.h"

#include <algorithm>
#include <cmath>

#include "features/projector/products.h"

namespace loupe {

std::vector<NearPoint> FindNearest(const Vectors& vectors, uint32_t point, PointMetric metric,
                                   size_t count, bool normalises) {
  const bool by_direction = metric == PointMetric::kCosine || normalises;
  const auto takes_part = [&](size_t i) {
    return vectors.is_sound(i) && (!by_direction || vectors.length(i) > 0);
  };
  std::vector<NearPoint> nearest;
  if (!takes_part(point) || count == 0) return nearest;
  const float* const own = vectors.row(point);
  for (uint32_t other = 0; other < vectors.size(); ++other) {
    if (other == point || !takes_part(other)) continue;
    double distance = 0;
    if (by_direction) {
      const double lengths = vectors.length(point) * vectors.length(other);
      distance = 1 - Dot(own, vectors.row(other), vectors.stride()) / lengths;
      if (distance < 1e-14) distance = 0;  // Rounding, between points of one direction.
      if (metric == PointMetric::kEuclidean) distance = std::sqrt(2 * distance);
    } else {
      distance = std::sqrt(SquaredDistance(own, vectors.row(other), vectors.stride()));
    }
    if (nearest.size() == count && distance >= nearest.back().distance) continue;
    const auto is_before = [](double a, const NearPoint& b) { return a < b.distance; };
    nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), distance, is_before),
                   {other, distance});
    if (nearest.size() > count) nearest.pop_back();
  }
  return nearest;
}

}  // namespace loupe
