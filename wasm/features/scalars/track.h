// A scalar series laid along a chart's x axis.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/interval.h"
#include "base/reflect.h"
#include "features/formulas/derived.h"
#include "model/series/kept_points.h"
#include "model/series/lines.h"
#include "model/series/run.h"

namespace loupe {

enum class XAxis { kStep, kRelative, kWall, kTag };
LOUPE_ENUM(XAxis, "step, relative, wall, tag")

struct TrackRequest {
  uint32_t series = 0;
  bool purge = true;
  XAxis x_axis = XAxis::kStep;
  std::optional<uint32_t> x_series;  // For kTag. If it is absent, no point has an x.
  double smoothing = 0;              // The weight of the past, from 0 to below 1.
  std::optional<Interval> range;     // Of x. Everything if absent.
  uint32_t pixels = 0;
  bool is_log_x = false;  // Then the pixels divide the positive x by ratios.

  // A derived metric of the run's training, in place of `series`. Only queries look at these.
  std::string formula;
  std::vector<MetricPoints> baseline;
  LOUPE_FIELDS(TrackRequest, series, purge, x_axis, x_series, smoothing, range, pixels, is_log_x,
               formula, baseline)
};

inline Along AlongOf(XAxis axis) {
  return axis == XAxis::kRelative || axis == XAxis::kWall ? Along::kClock : Along::kSteps;
}

// Gives the points of a series their x. Borrows `run`.
class XMapping {
 public:
  XMapping(const Run& run, const TrackRequest& request);

  // Not finite for a point that has no x. For XAxis::kTag, it is the other tag's latest value at
  // the point's step. If the two count their steps differently, or steps cannot order them, it is
  // the value that was written nearest in time.
  double operator()(uint32_t point) const;

 private:
  bool SharesSteps(const TrackRequest& request) const;
  uint32_t WrittenBefore(double time) const;

  const Series& series_;
  XAxis axis_;
  double origin_ = 0;
  const Series* x_series_ = nullptr;
  std::optional<ShownPoints> x_points_;
  std::vector<uint32_t> x_points_by_time_;  // Empty if steps join the two.
};

// Points of a series as rows in order of x, with their smoothed values. Points that have no x are
// left out. Borrows `run`, and must be replaced once that has changed.
class Track {
 public:
  // `shown` are points of the series, which are smoothed in their own order. On the axis of steps,
  // points that are not in order of step have their place in `shown` as x.
  Track(const Run& run, const TrackRequest& request, const ShownPoints& shown,
        LineOrder order = LineOrder::kSteps);

  uint32_t size() const { return size_; }
  uint32_t point(uint32_t row) const { return points_.empty() ? row : points_[row]; }
  double x(uint32_t row) const {
    return xs_.empty() ? static_cast<double>(series_.step(point(row))) : xs_[row];
  }
  double value(uint32_t row) const { return series_.number(point(row)); }
  double smoothed(uint32_t row) const {
    if (!is_smoothed()) return value(row);
    return smoothed_.empty() ? SmoothedChunk(row / kChunkRows)[row % kChunkRows] : smoothed_[row];
  }
  bool is_smoothed() const { return weight_ > 0; }

  // ValueChunk() and SmoothedChunk() give up to kChunkRows rows from row `chunk * kChunkRows`,
  // which must exist. The span is valid until the next call of either, or of smoothed(). Smoothing
  // is done on demand, so chunks are cheapest in order.
  static constexpr uint32_t kChunkRows = 128;
  std::span<const double> ValueChunk(uint32_t chunk) const;
  std::span<const double> SmoothedChunk(uint32_t chunk) const;

  const Series& series() const { return series_; }

  // Divides the rows within the request's range among its pixels. Each pixel that has rows gets
  // those from one entry of the result up to the next.
  std::vector<uint32_t> PixelEdges(const TrackRequest& request) const;

 private:
  struct Average {
    double value = 0;
    double total_weight = 0;
  };

  size_t RowsIn(uint32_t chunk) const { return std::min(kChunkRows, size_ - chunk * kChunkRows); }
  void Smooth(uint32_t chunk) const;
  void OrderBy(const XMapping& x_of);

  const Series& series_;
  uint32_t size_;
  // Each is empty where its accessor can do without, so that a plain series costs nothing.
  std::vector<uint32_t> points_;
  std::vector<double> xs_;
  std::vector<double> smoothed_;

  // In order of step, only the average at the start of each chunk is kept.
  double weight_ = 0;
  mutable std::vector<Average> averages_{1};
  mutable uint32_t smoothed_chunk_ = kNone;
  mutable std::array<double, kChunkRows> smoothed_rows_{};
  mutable std::array<double, kChunkRows> value_rows_{};
};

}  // namespace loupe
