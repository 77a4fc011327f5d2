// The extremes of a track's rows, block by block, so that a pixel need not look at every row.
#pragma once

#include <cstdint>
#include <vector>

#include "features/scalars/track.h"

namespace loupe {

// Borrows `track`.
class MinMaxIndex {
 public:
  explicit MinMaxIndex(const Track& track);

  // The rows, in order, of the envelopes of the pixels between `edges`: those of the values, of the
  // smoothed values and, if `is_log`, of the positive values.
  std::vector<uint32_t> RowsFor(const std::vector<uint32_t>& edges, bool is_log) const;

 private:
  const Track& track_;
  // Both ends are NaN for a block that may hold a number which is not finite.
  std::vector<Interval> values_;
  std::vector<Interval> smoothed_;
};

}  // namespace loupe
