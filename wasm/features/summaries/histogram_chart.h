// Reduces a series of histograms to what a chart has room for.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/interval.h"
#include "base/reflect.h"
#include "features/summaries/distributions.h"
#include "model/series/series.h"

namespace loupe {

struct HistogramRequest {
  uint32_t series = 0;
  bool purge = true;
  std::optional<Interval> steps;  // Absent for all.
  uint32_t slices = 100;          // The most that are wanted.
  uint32_t bins = 64;
  // With more steps than slices: whether a slice sums up all of a stretch of steps, or is one
  // histogram picked from evenly spaced ones, the first and the last among them.
  bool merge = true;
  bool clip = false;  // Whether to fit the axis to the bulk of a typical step.
  LOUPE_FIELDS(HistogramRequest, series, purge, steps, slices, bins, merge, clip)
};

// The histograms of one kind that cannot be drawn.
struct HistogramFaults {
  uint32_t count = 0;
  Float64Array steps;  // Rising from the first. Those that would share a pixel are left out.
  LOUPE_FIELDS(HistogramFaults, count, steps)
};

// A "slice" is one histogram as it is drawn, which may stand for several logged ones.
struct HistogramChart {
  uint32_t count = 0;  // Of the shown points within the steps asked for.
  uint32_t empty = 0;
  HistogramFaults nan;
  HistogramFaults infinite;
  HistogramFaults malformed;
  Interval steps;
  Interval occupied;  // From the least value of all sound histograms to the greatest.
  Interval axis;      // What the bins divide evenly. It has a width.

  // One for each slice.
  Float64Array first_steps;
  Float64Array last_steps;
  Float64Array merged;  // How many histograms.
  Float64Array sizes;   // How many values each has, on average.

  // For each slice, one for each of kPercentileShares: the least and the greatest value of all its
  // histograms, and between them the means of their percentiles.
  Float64Array percentiles;
  // For each slice, one for each bin: the share of the values that lies in it.
  Float64Array shares;
  LOUPE_FIELDS(HistogramChart, count, empty, nan, infinite, malformed, steps, occupied, axis,
               first_steps, last_steps, merged, sizes, percentiles, shares)
};

// Reads no file. `distributions` must already hold every point of `series`.
HistogramChart DrawHistograms(const Series& series, const DistributionSeries& distributions,
                              const HistogramRequest& request);

}  // namespace loupe
