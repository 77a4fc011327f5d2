// A scalar series as a chart shows it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "features/scalars/min_max_index.h"
#include "features/scalars/track.h"
#include "model/series/lines.h"

namespace loupe {

struct CurveRequest {
  TrackRequest track;
  bool is_log = false;  // Then each pixel also keeps its least positive value.
  bool with_superseded = false;
  bool with_typical = false;
  LOUPE_FIELDS(CurveRequest, track, is_log, with_superseded, with_typical)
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

// Statistics of the unsmoothed values that count, within the range.
struct CurveStats {
  uint64_t count = 0;
  std::optional<double> last;
  std::optional<double> min;  // Of the finite ones.
  std::optional<double> max;
  std::optional<double> first_nan_step;
  std::optional<double> first_inf_step;
  LOUPE_FIELDS(CurveStats, count, last, min, max, first_nan_step, first_inf_step)
};

// As in model/series/lines.h.
struct CurveLine {
  std::string name;
  // On the axis of steps, the x of a line in any other order is each point's place in it, from 0.
  LineOrder order = LineOrder::kSteps;
  Stroke stroke;
  CurveStats stats;
  std::optional<Interval> typical;  // From the 5th to the 95th percentile within the range.
  uint64_t without_x = 0;           // Points that cannot be placed on this axis.
  LOUPE_FIELDS(CurveLine, name, order, stroke, stats, typical, without_x)
};

struct Curve {
  std::vector<CurveLine> lines;  // None if every point is superseded.
  Float64Array restarts;         // Where attempts went back to, at most one to a pixel.

  // The latest stretches of superseded points. On an axis of time they are part of the lines.
  std::vector<Stroke> superseded;
  LOUPE_FIELDS(Curve, lines, restarts, superseded)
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
  struct IndexedLine {
    IndexedLine(const Run& run, const TrackRequest& request, ScalarLine source)
        : line(std::move(source)), track(run, request, line.points, line.order), min_max(track) {}

    ScalarLine line;
    Track track;
    MinMaxIndex min_max;
  };

  const Run& run_;
  TrackRequest request_;
  std::deque<IndexedLine> lines_;
};

}  // namespace loupe
