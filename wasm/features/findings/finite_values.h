// The values of a line that are neither NaN nor infinite, side by side in memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/series/kept_points.h"

namespace loupe {

struct FiniteValues {
  FiniteValues(const Series& series, const ShownPoints& shown);

  // From a position in `values` to one in `shown`.
  uint32_t RowOf(size_t at) const {
    return static_cast<uint32_t>(at + (std::ranges::upper_bound(gaps, at) - gaps.begin()));
  }

  std::vector<double> values;
  std::vector<uint32_t>
      gaps;  // For each value that is left out, how many of `values` came before it.
  bool ends_finite = true;
};

bool AreAllFinite(const Series& series, const ShownPoints& shown);

}  // namespace loupe
