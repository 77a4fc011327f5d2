#pragma once

#include <cstdint>
#include <vector>

#include "events/series.h"

namespace loupe {

// The points of a series that views show, in order of step.
//
// After purging, if that is on, a step that goes back starts a new attempt, which replaces earlier
// points over the steps that it covers and no others. So a curve never runs backwards, and one
// late write hides nothing. Points of one attempt that share a step all stay. If the user has asked
// for a sample, it is drawn from what is left.
class ShownPoints {
 public:
  enum class Of { kNumbers, kAnything };

  ShownPoints(const Series& series, bool purge, Of of);

  uint32_t size() const { return size_; }
  uint32_t operator[](uint32_t i) const { return points_.empty() ? i : points_[i]; }

  // The points that later attempts replaced, in reading order.
  const std::vector<uint32_t>& replaced() const { return replaced_; }

 private:
  uint32_t size_ = 0;
  std::vector<uint32_t> points_;  // Empty when they are all the points, as they were read.
  std::vector<uint32_t> replaced_;
};

}  // namespace loupe
