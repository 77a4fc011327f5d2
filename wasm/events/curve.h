// A scalar series as a chart shows it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reflect.h"
#include "events/series.h"

namespace loupe {

struct StepRange {
  double from = 0;
  double to = 0;
  LOUPE_FIELDS(StepRange, from, to)
};

struct CurveRequest {
  uint32_t series = 0;
  uint32_t pixels = 0;
  std::optional<StepRange> range;  // The whole series if absent.
  bool purge = true;
  LOUPE_FIELDS(CurveRequest, series, pixels, range, purge)
};

struct Curve {
  // Real points in order of step: the envelope of each pixel, and the point beyond either end.
  Float64Array steps;
  Float64Array values;
  Float64Array wall_times;
  Float64Array restarts;  // The steps at which later attempts began, at most one to a pixel.

  // Of the points within the range.
  uint64_t count = 0;
  std::optional<double> last;
  std::optional<double> min;  // Of the finite ones.
  std::optional<double> max;
  std::optional<double> first_nan_step;
  std::optional<double> first_inf_step;
  LOUPE_FIELDS(Curve, steps, values, wall_times, restarts, count, last, min, max, first_nan_step,
               first_inf_step)
};

// A step that goes back starts a new attempt, which replaces earlier points over the steps that
// it covers and no others. So a curve never runs backwards, and one late write hides nothing.
Curve DrawCurve(const Series& series, const CurveRequest& request);

}  // namespace loupe
