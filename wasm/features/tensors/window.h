// What the tensor viewer shows of a slice of any size. `slice` must have been parsed for the shape
// of `source`. Work on the whole slice goes in steps of a few megabytes. Any read may fail or be
// pending, and the call then changes nothing.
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
  std::vector<std::string> texts;  // Row by row, for every dtype but floats.
  LOUPE_FIELDS(TensorWindow, box, numbers, texts)
};

// Reads the cells of the slice's grid that lie in `box`, up to 2,048 on a side.
Result<TensorWindow> ReadWindow(const TensorSource& source, const Slice& slice, GridBox box);

struct HeatMap {
  uint32_t rows = 0;
  uint32_t columns = 0;
  Float64Array cells;  // Each the NaN, or else the number of greatest magnitude, in its area.
  uint64_t drawn = 0;  // How many of the slice's elements it covers so far.
  LOUPE_FIELDS(HeatMap, rows, columns, cells, drawn)
};

// Make a blank map, and call DrawMore() until `drawn` is the size of the slice. These two and
// FindNext() require a real dtype.
HeatMap BlankHeatMap(const Slice& slice, uint32_t most_rows, uint32_t most_columns);
std::optional<Problem> DrawMore(const TensorSource& source, const Slice& slice, HeatMap& map);

struct SearchStep {
  std::optional<uint64_t> found;
  uint64_t searched = 0;  // How many elements so far. The slice's size means all.
  LOUPE_FIELDS(SearchStep, found, searched)
};

// One step of the search for the first NaN, or if `nan` is false the first infinity, at or after
// position `from`. It wraps round at the end. Pass 0 as `searched`, and then what the last step
// returned.
Result<SearchStep> FindNext(const TensorSource& source, const Slice& slice, uint64_t from,
                            uint64_t searched, bool nan);

// In full precision, as Python would read it back. A string is its own text.
std::string SpellElement(const Tensor& tensor, uint64_t index);

}  // namespace loupe
