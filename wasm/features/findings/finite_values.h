// The values of a line that are neither NaN nor infinite, side by side in memory.
#pragma once

#include <cstdint>
#include <vector>

#include "model/series/kept_points.h"

namespace loupe {

struct FiniteValues {
  FiniteValues(const Series& series, const ShownPoints& shown);

  // From a position in `values` to one in `shown`.
  uint32_t RowOf(size_t at) const { return rows.empty() ? static_cast<uint32_t>(at) : rows[at]; }

  std::vector<double> values;
  std::vector<uint32_t> rows;  // Empty if they are all finite.
  bool ends_finite = true;
};

bool AreAllFinite(const Series& series, const ShownPoints& shown);

}  // namespace loupe
