#include "features/profile/time_set.h"

#include <algorithm>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

// Calls `visit` for each piece of `window`, with the first layer that covers it or layers.size().
template <typename Visit>
void ForEachPiece(std::span<const TimeSet* const> layers, TimeRange window, Visit visit) {
  std::vector<std::span<const TimeRange>> left;
  for (const TimeSet* layer : layers) {
    const std::vector<TimeRange>& ranges = layer->ranges();
    left.emplace_back(std::partition_point(ranges.begin(), ranges.end(),
                                           [window](TimeRange r) { return r.to <= window.from; }),
                      ranges.end());
  }
  for (int64_t now = window.from; now < window.to;) {
    int64_t until = window.to;
    size_t layer = 0;
    for (; layer < left.size(); ++layer) {
      std::span<const TimeRange>& ranges = left[layer];
      while (!ranges.empty() && ranges[0].to <= now) ranges = ranges.subspan(1);
      if (ranges.empty()) continue;
      const bool covers = ranges[0].from <= now;
      until = std::min(until, covers ? ranges[0].to : ranges[0].from);
      if (covers) break;
    }
    visit(layer, TimeRange{now, until});
    now = until;
  }
}

}  // namespace

void TimeSet::Close() {
  SortRuns(ranges_, [](const TimeRange& a, const TimeRange& b) { return a.from < b.from; });
  size_t kept = 0;
  for (const TimeRange range : ranges_) {
    if (kept > 0 && range.from <= ranges_[kept - 1].to) {
      ranges_[kept - 1].to = std::max(ranges_[kept - 1].to, range.to);
    } else {
      ranges_[kept++] = range;
    }
  }
  ranges_.resize(kept);
}

int64_t TimeSet::LengthIn(TimeRange window) const {
  const TimeSet* self = this;
  return ShareOut({&self, 1}, window)[0];
}

std::vector<int64_t> ShareOut(std::span<const TimeSet* const> layers, TimeRange window) {
  std::vector<int64_t> shares(layers.size() + 1);
  ForEachPiece(layers, window,
               [&shares](size_t layer, TimeRange piece) { shares[layer] += piece.length(); });
  return shares;
}

void KeepLongestGaps(std::span<const TimeSet* const> layers, TimeRange window, size_t count,
                     std::vector<TimeRange>& longest) {
  ForEachPiece(layers, window, [&](size_t layer, TimeRange piece) {
    if (layer < layers.size()) return;
    size_t place = longest.size();
    while (place > 0 && longest[place - 1].length() < piece.length()) --place;
    if (place == count) return;
    longest.insert(longest.begin() + static_cast<ptrdiff_t>(place), piece);
    if (longest.size() > count) longest.pop_back();
  });
}

}  // namespace loupe
