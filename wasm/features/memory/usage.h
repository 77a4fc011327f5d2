// The one method by which a step, recorded or simulated, gives memory over time and a peak.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "features/memory/step.h"

namespace loupe {

// From `from_us` on, this many bytes are alive.
struct Level {
  int64_t from_us;
  int64_t bytes;
};

struct Usage {
  std::vector<Level> levels;  // Each holds until the next.
  int64_t peak_bytes = 0;
  int64_t peak_us = 0;  // When it is first reached.

  // Two bounds on the peak. No order of the ops could go below the first, which is the largest
  // total of one op's inputs and outputs. The second is what the step would take if nothing were
  // freed.
  int64_t best_case_bytes = 0;
  int64_t worst_case_bytes = 0;
};

// One for each of the step's devices.
std::vector<Usage> UsageOf(const TimedStep& step);

// Only the levels and the peak, of the tensors for which `is_counted` is set.
std::vector<Usage> LevelsOf(const TimedStep& step, const std::vector<bool>& is_counted);

// The device with the highest peak, or 0 if there are none.
uint32_t WorstDevice(const std::vector<Usage>& usage);

// The highest level in each of `columns` equal parts of a span of time.
Float64Array HighestLevels(const Usage& usage, double from_us, double to_us, uint32_t columns);

}  // namespace loupe
