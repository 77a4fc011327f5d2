// The cumulative distribution of every histogram of a series. Charts are drawn from these, so that
// the file is read only once.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "base/result.h"
#include "model/series/run.h"

namespace loupe {

// The quantiles that are kept: the minimum, the maximum, and between them those of a normal
// distribution at every half standard deviation from -1.5 to 1.5.
inline constexpr std::array<double, 9> kPercentileShares = {0,      0.0668, 0.1587, 0.3085, 0.5,
                                                            0.6915, 0.8413, 0.9332, 1};

// One histogram, whose values are taken to be spread evenly within each bucket.
struct Distribution {
  enum class State : uint8_t { kSound, kEmpty, kNan, kInfinite, kMalformed };

  // A corner of the cumulative distribution. A bucket with no width gives two at one value.
  struct Knot {
    double value;
    double share_below;
  };

  State state = State::kSound;
  // The rest is set for a sound histogram only.
  double count = 0;
  std::array<double, kPercentileShares.size()> percentiles{};
  std::vector<Knot> knots;  // From the first occupied bucket to the last.
};

// Holds a Distribution for each of a series' first size() points, purged ones included.
//
// In a long series, a histogram of many buckets has neighbours merged as long as they hold a small
// part of its values and span a small part of its range. Percentiles are taken before that.
class DistributionSeries {
 public:
  // Reads a bounded batch of further points: call it until size() is that of the series. Returns a
  // problem if a read is pending or fails, and then nothing has changed. A point that is not a
  // histogram is no problem, and gets State::kMalformed.
  std::optional<Problem> Advance(const Run& run, const Series& series);

  uint32_t size() const { return static_cast<uint32_t>(distributions_.size()); }
  const Distribution& operator[](uint32_t point) const { return distributions_[point]; }
  uint64_t size_bytes() const { return size_bytes_; }

 private:
  std::deque<Distribution> distributions_;
  uint64_t size_bytes_ = 0;
};

}  // namespace loupe
