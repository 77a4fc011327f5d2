// Screen-sized answers about a slice of any size. Work that covers the whole slice goes in steps of
// a few megabytes, and a step whose read fails or is pending changes nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/tensor/source.h"

namespace loupe {

struct GridBox {
  uint64_t row = 0;
  uint64_t column = 0;
  uint32_t rows = 0;
  uint32_t columns = 0;
  LOUPE_FIELDS(GridBox, row, column, rows, columns)
};

struct TensorWindow {
  GridBox box;                     // The part of the one asked for that exists.
  Float64Array numbers;            // Row by row, for real dtypes.
  std::vector<std::string> texts;  // Likewise, for dtypes that a double does not spell exactly.
  LOUPE_FIELDS(TensorWindow, box, numbers, texts)
};

Result<TensorWindow> ReadWindow(const TensorSource& source, const Slice& slice, GridBox box);

struct HeatMap {
  uint32_t rows = 0;
  uint32_t columns = 0;
  Float64Array cells;  // Each the NaN, or else the number of greatest magnitude, in its area.
  uint64_t drawn = 0;  // How many of the slice's elements it covers so far.
  LOUPE_FIELDS(HeatMap, rows, columns, cells, drawn)
};

// The next three are for real dtypes.
HeatMap BlankHeatMap(const Slice& slice, uint32_t most_rows, uint32_t most_columns);
std::optional<Problem> DrawMore(const TensorSource& source, const Slice& slice, HeatMap& map);

struct SearchStep {
  std::optional<uint64_t> found;
  uint64_t searched = 0;  // There is none if this reaches the size of the slice.
  LOUPE_FIELDS(SearchStep, found, searched)
};

// Looks for the position of the first NaN, or infinity, at or after `from`, going round at the
// end. Pass 0 as `searched`, and then what the step before gave.
Result<SearchStep> FindNext(const TensorSource& source, const Slice& slice, uint64_t from,
                            uint64_t searched, bool nan);

// In full precision, as Python would read it back. A string is its own text.
std::string SpellElement(const Tensor& tensor, uint64_t index);

}  // namespace loupe
