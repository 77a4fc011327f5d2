// The timeline of a step's ops: a lane for each device, divided into rows in which ops do not
// overlap.
#pragma once

#include <cstdint>
#include <vector>

#include "base/reflect.h"
#include "features/memory/instant.h"
#include "features/memory/step.h"

namespace loupe {

struct Lanes {
  std::vector<uint32_t> by_start;  // The indexes of the ops, in order of their start.
  std::vector<uint32_t> row;       // By op.
  std::vector<uint32_t> rows;      // By device: how many it needs.
};

Lanes LanesOf(const TimedStep& step);

// One op, or several that are each too short to tell apart.
struct LaneSpan {
  uint32_t row = 0;
  double from_us = 0;
  double to_us = 0;
  uint32_t ops = 1;
  OpReport longest;
  LOUPE_FIELDS(LaneSpan, row, from_us, to_us, ops, longest)
};

struct LaneWindow {
  uint32_t device = 0;
  double from_us = 0;
  double to_us = 0;
  uint32_t columns = 0;  // How many pixels that spans.
  uint32_t rows = 1;     // The last of these also takes any further ones.
  LOUPE_FIELDS(LaneWindow, device, from_us, to_us, columns, rows)
};

// What to draw of one device's lane between two times. `lanes` must be those of `step`, and the
// window must have at least one row and one column.
std::vector<LaneSpan> SpansIn(const TimedStep& step, const Lanes& lanes, const LaneWindow& window);

// Up to `count` ops, the slowest first. Ops that took no time are left out.
std::vector<OpReport> SlowestOps(const TimedStep& step, size_t count);

}  // namespace loupe
