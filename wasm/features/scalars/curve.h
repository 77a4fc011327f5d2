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

struct ChartedPoint {
  double x = 0;
  double step = 0;
  double value = 0;
  double smoothed = 0;
  bool is_superseded = false;
  LOUPE_FIELDS(ChartedPoint, x, step, value, smoothed, is_superseded)
};

// A line's last point at or before some x, and its first at or after it.
struct PointsAround {
  std::string name;
  std::optional<ChartedPoint> before;
  std::optional<ChartedPoint> after;
  LOUPE_FIELDS(PointsAround, name, before, after)
};

struct LineCursor {
  uint32_t line = 0;
  uint32_t row = 0;
  LOUPE_FIELDS(LineCursor, line, row)
};

// Does the work that takes all of a series' points, after which any range of it is quick to draw.
// The series that `request` names must exist. Borrows `run`, and must be replaced once that has
// changed.
class CurveSource {
 public:
  CurveSource(const Run& run, const TrackRequest& request);
  CurveSource(const CurveSource&) = delete;
  CurveSource& operator=(const CurveSource&) = delete;

  // `request` may differ from the constructor's only in its range and pixels.
  Curve Draw(const CurveRequest& request) const;

  // For each line.
  std::vector<PointsAround> Around(double x) const;

  // Appends about a megabyte of the points within `range` as CSV rows: `cells`, which end in a
  // comma, and then line,step,wall_time,x,value,smoothed,superseded. Returns where to go on, if
  // anywhere.
  std::optional<LineCursor> AppendRows(std::optional<Interval> range, LineCursor from, Bytes cells,
                                       std::string& out) const;

 private:
  struct IndexedLine {
    IndexedLine(const Run& run, const TrackRequest& request, ScalarLine source)
        : line(std::move(source)), track(run, request, line.points, line.order), min_max(track) {}

    ScalarLine line;
    Track track;
    MinMaxIndex min_max;
  };

  const Run& run_;
  std::deque<IndexedLine> lines_;
};

}  // namespace loupe
