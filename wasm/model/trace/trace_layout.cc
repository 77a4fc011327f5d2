#include "model/trace/trace_layout.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace loupe {
namespace {

constexpr double kLeastBlockColumns = 2;
constexpr uint32_t kSampledSpans = 8;

// The position of the first span of `row`, from `first` on, that starts after `time`.
uint32_t FirstAfter(const Trace& trace, const std::vector<uint32_t>& row, int64_t time,
                    uint32_t first = 0) {
  return PartitionPoint(first, static_cast<uint32_t>(row.size()),
                        [&](uint32_t at) { return trace.starts[row[at]] <= time; });
}

}  // namespace

int64_t TraceLayout::TimeOf(double micros) const {
  const double ticks = std::round(micros * trace_.ticks_per_us);
  if (!(ticks > 0)) return begin_;
  return ticks < static_cast<double>(end_ - begin_)
             ? begin_ + std::min(static_cast<int64_t>(ticks), end_ - begin_)
             : end_;
}

uint32_t TraceLayout::RowOf(uint32_t span) const {
  const uint32_t lane = LaneOf(span);
  const int64_t start = trace_.starts[span];
  for (uint32_t id = 0; lane != kNone && id < lanes_[lane].rows.size(); ++id) {
    const std::vector<uint32_t>& row = lanes_[lane].rows[id];
    for (uint32_t at = FirstAfter(trace_, row, start - 1);
         at < row.size() && trace_.starts[row[at]] == start; ++at) {
      if (row[at] == span) return id;
    }
  }
  return kNone;
}

std::vector<uint32_t> TraceLayout::OpenAt(uint32_t track, LaneKind kind, int64_t time) const {
  std::vector<uint32_t> open;
  const uint32_t lane = track == kNone ? kNone : LaneOf(track, kind);
  if (lane == kNone) return open;
  for (const std::vector<uint32_t>& row : lanes_[lane].rows) {
    const uint32_t after = FirstAfter(trace_, row, time);
    if (after == 0 || trace_.end(row[after - 1]) <= time) continue;
    // Where spans do not nest, a later one may lie in an earlier row.
    const uint32_t span = row[after - 1];
    auto place = open.begin();
    while (place != open.end() && trace_.starts[*place] > trace_.starts[span]) ++place;
    open.insert(place, span);
  }
  return open;
}

LaneBlocks TraceLayout::BlocksIn(const LaneView& view) const {
  LaneBlocks out{view.from_us, view.to_us};
  const int64_t from = TimeOf(view.from_us);
  const int64_t to = std::max(from, TimeOf(view.to_us));
  const double columns = std::clamp<uint32_t>(view.columns, 1, kMostLaneColumns);
  const auto least = static_cast<int64_t>(
      std::min(static_cast<double>(to - from) * kLeastBlockColumns / columns, 1e18));
  std::map<uint32_t, uint32_t> name_places;
  const TraceLane& lane = lanes_.at(view.lane);
  for (uint32_t id = 0; id < std::min<size_t>(view.rows, lane.rows.size()); ++id) {
    const std::vector<uint32_t>& row = lane.rows[id];
    uint32_t at = FirstAfter(trace_, row, from - 1);
    if (at > 0 && trace_.end(row[at - 1]) > from) --at;
    while (at < row.size() && trace_.starts[row[at]] <= to) {
      // Of those that start within a block's width, only the last can be wide enough to stand
      // alone.
      uint32_t next = FirstAfter(trace_, row, trace_.starts[row[at]] + least, at + 1);
      if (next > at + 1 && trace_.lengths[row[next - 1]] > least) --next;
      uint32_t shown = row[at];
      for (uint32_t i = at; i < next; i += (next - at) / kSampledSpans + 1) {
        if (trace_.lengths[row[i]] > trace_.lengths[shown]) shown = row[i];
      }
      const auto [name, is_new] = name_places.try_emplace(trace_.name_ids[shown], out.names.size());
      if (is_new) out.names.push_back(Abridged(trace_.names[name->first]));
      out.blocks.insert(out.blocks.end(),
                        {static_cast<double>(id), MicrosAt(trace_.starts[row[at]]),
                         MicrosAt(trace_.end(row[next - 1])), static_cast<double>(next - at),
                         static_cast<double>(shown), static_cast<double>(name->second), 1});
      at = next;
    }
  }
  return out;
}

}  // namespace loupe
