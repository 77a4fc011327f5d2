// Finds where a curve leaps far beyond its own noise.
#pragma once

#include <cstdint>
#include <optional>

#include "model/series/kept_points.h"
#include "model/series/series.h"

namespace loupe {

struct Spikes {
  uint32_t count = 0;
  // The rest describes the spike that is highest relative to the level before it.
  uint32_t row = 0;   // Among the shown points.
  double before = 0;  // The median of the block before it.
  bool comes_back = false;
};

// Looks at the first `rows` shown points, and passes over those that are not finite. A curve is cut
// into short blocks, and a spike is a block whose peak stands above the median of the block before
// it by several times what the peaks of the blocks around stand above their own. A curve that is
// positive is judged by ratios, so that neither its scale nor a heavy tail matters. Returns nullopt
// if there is no spike, or if spikes are so frequent that they are normal for this curve.
std::optional<Spikes> FindSpikes(const Series& series, const ShownPoints& shown, uint32_t rows);

}  // namespace loupe
