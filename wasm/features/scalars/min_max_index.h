// The extremes of a track's rows, block by block, so that a pixel need not look at every row.
#pragma once

#include <cstdint>
#include <vector>

#include "features/scalars/track.h"

namespace loupe {

// The least and greatest value in each block of 32 rows of a track, so that downsampling can skip
// most blocks without looking at their rows. Borrows `track`.
class MinMaxIndex {
 public:
  explicit MinMaxIndex(const Track& track);

  // The rows to draw, in order, given `edges` from Track::PixelEdges(). For each pixel they are the
  // Envelope of the values, that of the smoothed values and, if `is_log`, that of the positive
  // values.
  std::vector<uint32_t> RowsFor(const std::vector<uint32_t>& edges, bool is_log) const;

 private:
  const Track& track_;
  // Both ends are NaN for a block that may hold a number which is not finite.
  std::vector<Interval> values_;
  std::vector<Interval> smoothed_;
};

}  // namespace loupe
