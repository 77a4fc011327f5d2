#include "features/profile/time_set.h"

#include <algorithm>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

// Calls `visit` for each piece of `window`, with the first layer that covers it or layers.size().
template <typename Visit>
void ForEachPiece(std::span<const TimeSet* const> layers, TimeRange window, Visit visit) {
  std::vector<uint32_t> next;  // By layer: its first range that has not ended.
  for (const TimeSet* layer : layers) {
    const Column<TimeRange>& ranges = layer->ranges();
    next.push_back(PartitionPoint(0, ranges.size(),
                                  [&](uint32_t at) { return ranges[at].to <= window.from; }));
  }
  for (int64_t now = window.from; now < window.to;) {
    int64_t until = window.to;
    size_t layer = 0;
    for (; layer < layers.size(); ++layer) {
      const Column<TimeRange>& ranges = layers[layer]->ranges();
      uint32_t& at = next[layer];
      while (at < ranges.size() && ranges[at].to <= now) ++at;
      if (at == ranges.size()) continue;
      const bool covers = ranges[at].from <= now;
      until = std::min(until, covers ? ranges[at].to : ranges[at].from);
      if (covers) break;
    }
    visit(layer, TimeRange{now, until});
    now = until;
  }
}

}  // namespace

void TimeSet::Close() {
  if (is_in_order_) return;
  std::vector<TimeRange> all(ranges_.size());
  for (uint32_t at = 0; at < ranges_.size(); ++at) all[at] = ranges_[at];
  *this = TimeSet();
  SortRuns(all, [](const TimeRange& a, const TimeRange& b) { return a.from < b.from; });
  for (const TimeRange range : all) Add(range.from, range.to);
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
