// Screen-sized answers about a slice of any size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "tensor/slice.h"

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

TensorWindow ReadWindow(const Tensor& tensor, const Slice& slice, GridBox box);

struct HeatMap {
  uint32_t rows = 0;
  uint32_t columns = 0;
  Float64Array cells;  // Each the NaN, or else the number of greatest magnitude, in its area.
  LOUPE_FIELDS(HeatMap, rows, columns, cells)
};

// These require a real dtype.
HeatMap DrawHeatMap(const Tensor& tensor, const Slice& slice, uint32_t most_rows,
                    uint32_t most_columns);

// The position of the first NaN, or infinity, at or after `from`, going round at the end.
std::optional<uint64_t> FindNext(const Tensor& tensor, const Slice& slice, uint64_t from, bool nan);

// In full precision, as Python would read it back. A string is its own text.
std::string SpellElement(const Tensor& tensor, uint64_t index);

}  // namespace loupe
