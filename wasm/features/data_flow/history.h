#pragma once

#include <cstdint>

#include "base/reflect.h"
#include "features/data_flow/data_flow.h"

namespace loupe {

// The health of one op's output every time that it ran, as parallel arrays. A long history is
// downsampled: each pixel keeps the times at which any statistic is least or greatest, and
// the first with each fault. A statistic
// that the dump's mode does not record is NaN.
struct History {
  uint32_t count = 0;    // How many times it ran in all.
  uint32_t current = 0;  // Which time the value that was asked about is.
  Float64Array times;    // Counting from 0.
  Float64Array records;  // The index of the trace or execution.
  Float64Array steps;    // The training step, or NaN unless a recorder wrote it down.
  Float64Array bad;      // 1 if any element is not finite.
  Float64Array nan;
  Float64Array pos_inf;
  Float64Array neg_inf;
  Float64Array negative;
  Float64Array zero;
  Float64Array positive;
  Float64Array min;
  Float64Array max;
  LOUPE_FIELDS(History, count, current, times, records, steps, bad, nan, pos_inf, neg_inf, negative,
               zero, positive, min, max)
};

// The history of the op that made `value`, from its `first` to its `last` time inclusive, for a
// chart that is `pixels` wide.
History HistoryOf(const DataFlow& flow, Value value, uint32_t first, uint32_t last,
                  uint32_t pixels);

}  // namespace loupe
