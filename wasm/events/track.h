// A scalar series laid along a chart's x axis.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/reflect.h"
#include "events/attempts.h"
#include "events/run.h"

namespace loupe {

enum class XAxis { kStep, kRelative, kWall, kTag };
LOUPE_ENUM(XAxis, "step, relative, wall, tag")

struct Interval {
  double from = 0;
  double to = 0;
  LOUPE_FIELDS(Interval, from, to)
};

struct TrackRequest {
  uint32_t series = 0;
  bool purge = true;
  XAxis x_axis = XAxis::kStep;
  std::optional<uint32_t> x_series;  // For kTag. In a run that lacks the tag, no point has an x.
  double smoothing = 0;              // The weight of the past, from 0 to below 1.
  std::optional<Interval> range;     // Of x. Everything if absent.
  uint32_t pixels = 0;
  LOUPE_FIELDS(TrackRequest, series, purge, x_axis, x_series, smoothing, range, pixels)
};

// Gives the points of a series their x. Borrows `run`.
class XMapping {
 public:
  XMapping(const Run& run, const TrackRequest& request);

  // Not finite for a point that has none. By tag, it is that tag's latest value at the point's
  // step.
  double operator()(uint32_t point) const;

 private:
  const Series& series_;
  XAxis axis_;
  double origin_ = 0;
  const Series* x_series_ = nullptr;
  std::optional<ShownPoints> x_points_;
};

// Rows in order of x, each one shown point. Borrows `run`.
class Track {
 public:
  // The shown points of the series, smoothed in order of step.
  Track(const Run& run, const TrackRequest& request, const ShownPoints& shown);

  // Some other points of it, which are not smoothed.
  Track(const Run& run, const TrackRequest& request, std::vector<uint32_t> points);

  uint32_t size() const { return size_; }
  uint32_t point(uint32_t row) const { return points_.empty() ? row : points_[row]; }
  double x(uint32_t row) const {
    return xs_.empty() ? static_cast<double>(series_.step(point(row))) : xs_[row];
  }
  double value(uint32_t row) const { return series_.number(point(row)); }
  double smoothed(uint32_t row) const { return smoothed_.empty() ? value(row) : smoothed_[row]; }
  bool is_smoothed() const { return !smoothed_.empty(); }
  const Series& series() const { return series_; }

  // The rows from one pixel's to the next, given the request's range and pixels. The first and
  // the last entry bound the rows within the range.
  std::vector<uint32_t> PixelEdges(const TrackRequest& request) const;

 private:
  void Smooth(double weight);
  void OrderBy(const XMapping& x_of);

  const Series& series_;
  uint32_t size_;
  // Each is empty where its accessor can do without, so that a plain series costs nothing.
  std::vector<uint32_t> points_;
  std::vector<double> xs_;
  std::vector<double> smoothed_;
};

}  // namespace loupe
