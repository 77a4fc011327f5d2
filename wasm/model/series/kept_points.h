// Which points of a series count. Every chart, table, finding and export asks here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/series/series.h"

namespace loupe {

// What --samples_per_plugin leaves: the last of some points, and a uniform choice among the others.
// Each position in a series has a fixed pseudo-random rank and the lowest ranks are chosen. So the
// choice is the same every time, is the same for tags that are logged together, and changes little
// while a series grows.
class PointSample {
 public:
  // Keeps every point.
  PointSample() = default;

  // Keeps `size` of `points`, which must be distinct. `size` may be 0 only if `points` is empty.
  PointSample(std::span<const uint32_t> points, uint32_t size);

  // Requires one of the points that it was drawn from.
  bool Has(uint32_t point) const;

 private:
  uint32_t last_ = 0;
  uint64_t rank_limit_ = UINT64_MAX;  // The lowest rank that is left out.
};

// The points that an export holds: a sample of those that purging leaves. Borrows `series`.
class KeptPoints {
 public:
  KeptPoints(const Series& series, bool purge);

  bool Has(uint32_t point) const {
    return !(purge_ && series_->IsPurged(point)) && sample_.Has(point);
  }

 private:
  const Series* series_;
  bool purge_;
  PointSample sample_;
};

// The last point that purging leaves, or with `purge` off the last of all. Nullopt if there is
// none.
std::optional<uint32_t> LastPointOf(const Series& series, bool purge = true);

// The points of a series that views show, in order of step.
//
// After purging, if that is on, a step that goes back starts a new attempt, which replaces earlier
// points over the steps that it covers and no others. So a curve never runs backwards, and one
// late write hides nothing. Points of one attempt that share a step all stay. If the user has asked
// for a sample, it is drawn from what is left.
class ShownPoints {
 public:
  // Whether to leave out points that are not single numbers.
  enum class Of { kNumbers, kAnything };

  // Keeps no reference to `series`, and does not see points that are added later.
  ShownPoints(const Series& series, bool purge, Of of);

  uint32_t size() const { return size_; }

  // The index in the series of the i-th shown point.
  uint32_t operator[](uint32_t i) const { return points_.empty() ? i : points_[i]; }

  // The points that later attempts replaced, in reading order.
  const std::vector<uint32_t>& replaced() const { return replaced_; }

 private:
  uint32_t size_ = 0;
  std::vector<uint32_t> points_;  // Empty when they are all the points, as they were read.
  std::vector<uint32_t> replaced_;
};

}  // namespace loupe
