// Sets of moments. Streams and threads overlap, so time is measured by unions and never by sums.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/column.h"

namespace loupe {

// From `from` up to, but without, `to`.
struct TimeRange {
  int64_t from = 0;
  int64_t to = 0;

  int64_t length() const { return to - from; }
};

class TimeSet {
 public:
  // Takes ranges in any order, though it is quickest in order of their starts.
  void Add(int64_t from, int64_t to) {
    if (from >= to) return;
    const TimeRange last =
        ranges_.empty() ? TimeRange{INT64_MIN, INT64_MIN} : ranges_[ranges_.size() - 1];
    is_in_order_ &= from >= last.from;
    if (from < last.from || from > last.to) {
      ranges_.Append({from, to});
    } else if (to > last.to) {
      ranges_.Set(ranges_.size() - 1, {last.from, to});
    }
  }

  // Call it once, after the last Add(). The ranges are then in order, and apart.
  void Close();

  const Column<TimeRange>& ranges() const { return ranges_; }
  int64_t LengthIn(TimeRange window) const;

 private:
  Column<TimeRange> ranges_;
  bool is_in_order_ = true;
};

// Gives each moment of `window` to the first of `layers` that covers it. Returns how much each got,
// and last how much is left.
std::vector<int64_t> ShareOut(std::span<const TimeSet* const> layers, TimeRange window);

// The `count` longest parts of `window` that none of `layers` covers, the longest first. They are
// merged into `longest`.
void KeepLongestGaps(std::span<const TimeSet* const> layers, TimeRange window, size_t count,
                     std::vector<TimeRange>& longest);

}  // namespace loupe
