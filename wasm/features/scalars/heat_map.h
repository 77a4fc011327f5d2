// Many scalars of one run as a picture: a row for each, and steps across.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/interval.h"
#include "base/reflect.h"
#include "model/series/series.h"

namespace loupe {

// What a colour stands for. kGrowth is a value's size against that of its own series' start.
enum class HeatScale { kGrowth, kValue, kLog };
LOUPE_ENUM(HeatScale, "growth, value, log")

struct TagHeatMapView {
  HeatScale scale = HeatScale::kGrowth;
  bool purge = true;
  uint32_t most_rows = 1;  // Neighbours share a row if there are more series than this.
  uint32_t most_columns = 1;
  LOUPE_FIELDS(TagHeatMapView, scale, purge, most_rows, most_columns)
};

// A cell stands for one real point: of those that fall in it, the first that is not finite, or else
// the one furthest from zero (for kGrowth, in multiples of its start). Between two points of a
// series, cells repeat the earlier. The arrays have a number for each cell, row after row.
struct TagHeatMap {
  uint32_t rows = 0;
  uint32_t columns = 0;
  Interval steps;                 // At the middles of the first column and the last.
  std::optional<Interval> range;  // What the heats 0 and 1 stand for, or for kGrowth -1 and 1.
  Float64Array members;           // The position of the point's series, or -1 for an empty cell.
  Float64Array point_steps;
  Float64Array values;
  Float64Array heats;   // NaN for an empty cell, and for a value that the scale has no place for.
  Float64Array starts;  // By series: the median size of its first five finite values but zeros.
  LOUPE_FIELDS(TagHeatMap, rows, columns, steps, range, members, point_steps, values, heats, starts)
};

TagHeatMap TagHeatMapOf(std::span<const Series* const> series, const TagHeatMapView& view);

}  // namespace loupe
