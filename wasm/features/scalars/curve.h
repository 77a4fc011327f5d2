// A scalar series as a chart shows it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/reflect.h"
#include "features/scalars/min_max_index.h"
#include "features/scalars/track.h"

namespace loupe {

struct CurveRequest {
  TrackRequest track;
  bool is_log = false;  // Then each pixel also keeps its least positive value.
  bool with_replaced = false;
  bool with_typical = false;
  LOUPE_FIELDS(CurveRequest, track, is_log, with_replaced, with_typical)
};

// Real points in order of x: the envelope of each pixel, and the point beyond either end.
struct Stroke {
  Float64Array x;
  Float64Array values;
  Float64Array smoothed;  // Empty without smoothing.
  Float64Array steps;
  LOUPE_FIELDS(Stroke, x, values, smoothed, steps)
};

// Of the raw values within the range.
struct CurveStats {
  uint64_t count = 0;
  std::optional<double> last;
  std::optional<double> min;  // Of the finite ones.
  std::optional<double> max;
  std::optional<double> first_nan_step;
  std::optional<double> first_inf_step;
  LOUPE_FIELDS(CurveStats, count, last, min, max, first_nan_step, first_inf_step)
};

struct Curve {
  Stroke stroke;
  CurveStats stats;
  Float64Array restarts;            // Where later attempts began, at most one to a pixel.
  std::vector<Stroke> replaced;     // What was purged or replaced, in its latest stretches.
  std::optional<Interval> typical;  // From the 5th to the 95th percentile within the range.
  uint64_t without_x = 0;           // Points that cannot be placed on this axis.
  LOUPE_FIELDS(Curve, stroke, stats, restarts, replaced, typical, without_x)
};

// The work on all of a series' points, after which each range of it is quick to draw. Borrows
// `run`, and must be replaced once that has changed.
class CurveSource {
 public:
  CurveSource(const Run& run, const TrackRequest& request);
  CurveSource(const CurveSource&) = delete;
  CurveSource& operator=(const CurveSource&) = delete;

  // Whether the request differs from the first only in its range and pixels, as Draw() requires.
  bool Serves(const TrackRequest& request) const;
  Curve Draw(const CurveRequest& request) const;

 private:
  const Run& run_;
  TrackRequest request_;
  ShownPoints shown_;
  Track track_;
  MinMaxIndex min_max_;
};

}  // namespace loupe
