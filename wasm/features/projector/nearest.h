// Exact nearest neighbours in an embedding, by brute force.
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

// Up to `count` other points that lie nearest to `point` in all the dimensions, nearest first. The
// cosine distance is 1 - cos(angle). `normalises` scales each point to length 1 first. Points with
// a NaN or an infinity are left out, and where only directions count so are those of length zero.
// The result is empty if `point` is one of them.
std::vector<NearPoint> FindNearest(const Vectors& vectors, uint32_t point, PointMetric metric,
                                   size_t count, bool normalises = false);

}  // namespace loupe
