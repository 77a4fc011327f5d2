// Finds where a job stood still, or slowed down for good, by the wall times of its points.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/series/series.h"

namespace loupe {

// When a point was written, and how far the job had got.
struct Tick {
  double time = 0;
  double step = 0;
  double work = 0;  // The steps since the tick before. Where they go back, as many as last time.
};

// Appends a tick for each point that counts, has a time, and has another step than the one before.
void AppendTicks(const Series& series, const JudgedStretch& stretch, std::vector<Tick>& ticks);

struct Stall {
  uint32_t row = 0;  // The last tick before it.
  bool is_slowdown = false;
  double seconds = 0;  // Of the gap, or of a step since the slowdown.
  double usual = 0;    // The same, before it.
};

// `ticks` are those of one writer in one attempt. `pauses`, rising, are the times at which it wrote
// an evaluation, which may take long. The start-up and pauses that come regularly are no stalls.
std::vector<Stall> FindStalls(std::span<const Tick> ticks, std::span<const double> pauses);

}  // namespace loupe
