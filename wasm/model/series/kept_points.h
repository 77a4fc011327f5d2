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

// The points of a log that an export holds: a sample of those that TensorBoard's purging leaves.
// Borrows `series`.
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
// none. It is for graphs and traces, which a restart does not make untrue.
std::optional<uint32_t> LastPointOf(const Series& series, bool purge = true);

// Some points of a series, in the order in which a view shows them. It keeps no reference to the
// series, and does not see points that are added later.
class ShownPoints {
 public:
  // Whether to leave out points that are not single numbers.
  enum class Of { kNumbers, kAnything };

  // The points of every writer that count, in order of step and then of writing. With `purge` off,
  // superseded points count too. If the user has asked for a sample, it is drawn from these.
  ShownPoints(const Series& series, bool purge, Of of);

  // A sample of `points`, as above.
  ShownPoints(const Series& series, std::vector<uint32_t> points);

  uint32_t size() const { return size_; }

  // The index in the series of the i-th shown point.
  uint32_t operator[](uint32_t i) const { return points_.empty() ? i : points_[i]; }

  // Whether they are all the points of the series, as they were read.
  bool are_all() const { return points_.empty(); }

 private:
  void Take(const Series& series, std::vector<uint32_t> points);

  uint32_t size_ = 0;
  std::vector<uint32_t> points_;
};

struct PointCounts {
  uint32_t all = 0;
  uint32_t superseded = 0;
};

// Of the series' course, before any sampling.
PointCounts CountsOf(const Series& series);

// Sorts points of `series` by step, and keeps the order of those that share one.
void SortByStep(const Series& series, std::vector<uint32_t>& points);

}  // namespace loupe
