#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "features/projector/vectors.h"

namespace loupe {

enum class PointMetric { kCosine, kEuclidean };
LOUPE_ENUM(PointMetric, "cosine, euclidean")

struct NearPoint {
  uint32_t point = 0;
  double distance = 0;
  LOUPE_FIELDS(NearPoint, point, distance)
};

// The other points that lie nearest in all the dimensions, nearest first. The cosine distance is
// 1 - cos(angle). A point of length zero has no angle, and so takes no part under that metric.
std::vector<NearPoint> FindNearest(const Vectors& vectors, uint32_t point, PointMetric metric,
                                   size_t count);

}  // namespace loupe
