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

// A polyline of real points in order of x: the Envelope of each pixel, and one point beyond each
// end of the range.
struct Stroke {
  Float64Array x;
  Float64Array values;
  Float64Array smoothed;  // Empty without smoothing.
  Float64Array steps;
  LOUPE_FIELDS(Stroke, x, values, smoothed, steps)
};

// Statistics of the unsmoothed values within the range.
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

// Does the work that takes all of a series' points, after which any range of it is quick to draw.
// The series that `request` names must exist. Borrows `run`, and must be replaced once that has
// changed.
class CurveSource {
 public:
  CurveSource(const Run& run, const TrackRequest& request);
  CurveSource(const CurveSource&) = delete;
  CurveSource& operator=(const CurveSource&) = delete;

  // Whether `request` differs from the constructor's only in its range and pixels. Draw() requires
  // that.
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
