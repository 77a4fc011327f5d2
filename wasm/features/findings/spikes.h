// Finds where a curve leaps far beyond its own noise, and comes back.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace loupe {

// Rows are positions in the values.
struct Spike {
  uint32_t begin_row = 0;
  uint32_t peak_row = 0;
  uint32_t end_row = 0;  // The first that is most of the way down, or the count if none is.
  double before = 0;     // The level from which it leapt.
};

// `values` must be finite. A positive curve is also judged by ratios, so that a heavy tail is
// quiet. Medians of 4, 16, ... points are judged too, in which a low, wide spike stands out.
// `caution`, from 1, widens every margin. Bumps that come at regular steps, or very often, are the
// curve's habit, and are left out. The result is in order.
std::vector<Spike> FindSpikes(std::span<const double> values, double caution);

}  // namespace loupe
