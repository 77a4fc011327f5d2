// Sets of moments. Streams and threads overlap, so time is measured by unions and never by sums.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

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
    if (ranges_.empty() || from < ranges_.back().from || from > ranges_.back().to) {
      ranges_.push_back({from, to});
    } else if (to > ranges_.back().to) {
      ranges_.back().to = to;
    }
  }

  // Call it once, after the last Add(). The ranges are then in order, and apart.
  void Close();

  const std::vector<TimeRange>& ranges() const { return ranges_; }
  int64_t LengthIn(TimeRange window) const;

 private:
  std::vector<TimeRange> ranges_;
};

// Gives each moment of `window` to the first of `layers` that covers it. Returns how much each got,
// and last how much is left.
std::vector<int64_t> ShareOut(std::span<const TimeSet* const> layers, TimeRange window);

// The `count` longest parts of `window` that none of `layers` covers, the longest first. They are
// merged into `longest`.
void KeepLongestGaps(std::span<const TimeSet* const> layers, TimeRange window, size_t count,
                     std::vector<TimeRange>& longest);

}  // namespace loupe
