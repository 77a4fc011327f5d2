// What --samples_per_plugin leaves of a series.
#pragma once

#include <cstdint>
#include <span>

#include "events/series.h"

namespace loupe {

// The last of some points, and a uniform choice among the others. Each position in a series has a
// fixed pseudo-random rank and the lowest ranks are chosen. So the choice is the same every time,
// is the same for tags that are logged together, and changes little while a series grows.
class PointSample {
 public:
  // Has every point.
  PointSample() = default;

  // Has `size` of `points`, which must be distinct. `size` is 0 only if there are none.
  PointSample(std::span<const uint32_t> points, uint32_t size);

  // Requires one of the points that it was drawn from.
  bool Has(uint32_t point) const;

 private:
  uint32_t last_ = 0;
  uint64_t rank_limit_ = UINT64_MAX;  // The lowest rank that is left out.
};

// The points that an export holds: a sample of those that purging leaves. Borrows `series`.
class KeptPoints {
 public:
  KeptPoints(const Series& series, bool purge);

  bool Has(uint32_t point) const {
    return !(purge_ && series_->IsPurged(point)) && sample_.Has(point);
  }

 private:
  const Series* series_;
  bool purge_;
  PointSample sample_;
};

}  // namespace loupe
