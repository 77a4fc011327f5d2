#include "model/trace/trace_layout.h"

#include <algorithm>
#include <numeric>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

LaneKind LaneKindOf(SpanKind kind) {
  if (kind == SpanKind::kFrame) return LaneKind::kFrames;
  return kind == SpanKind::kEcho ? LaneKind::kEchoes : LaneKind::kOps;
}

void Arrange(const Trace& trace, TraceLane& lane) {
  SortRuns(lane.spans, [&trace](uint32_t a, uint32_t b) {
    const int64_t first = trace.starts[a];
    const int64_t second = trace.starts[b];
    return first != second ? first < second : trace.lengths[a] > trace.lengths[b];
  });
  std::vector<int64_t> ends;  // By row.
  for (const uint32_t span : lane.spans) {
    const int64_t start = trace.starts[span];
    size_t row = 0;
    while (row < ends.size() && ends[row] > start) ++row;
    if (row == kMaxLaneRows) continue;
    if (row == ends.size()) {
      ends.push_back(0);
      lane.rows.emplace_back();
    }
    ends[row] = trace.end(span);
    lane.rows[row].push_back(span);
  }
  for (std::vector<uint32_t>& row : lane.rows) row.shrink_to_fit();
}

}  // namespace

std::vector<uint32_t> OrderOf(const std::vector<int64_t>& keys) {
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  SortRuns(order, [&keys](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  return order;
}

uint32_t TraceLayout::LaneOf(uint32_t span) const {
  if (trace_.lengths[span] < 0 || trace_.kinds[span] == SpanKind::kRecording) return kNone;
  return LaneOf(trace_.track_ids[span], LaneKindOf(trace_.kinds[span]));
}

TraceLayout::TraceLayout(const Trace& trace)
    : trace_(trace), lane_ids_(trace.tracks.size() * kLanesOfATrack) {
  // At first lane_ids_ holds the number of each lane's spans.
  for (uint32_t span = 0; span < trace.size(); ++span) {
    if (trace.lengths[span] < 0) continue;
    ++span_count_;
    if (trace.kinds[span] == SpanKind::kRecording) continue;
    const auto kind = static_cast<uint32_t>(LaneKindOf(trace.kinds[span]));
    ++lane_ids_[trace.track_ids[span] * kLanesOfATrack + kind];
    begin_ = std::min(begin_, trace.starts[span]);
    end_ = std::max(end_, trace.end(span));
  }
  for (uint32_t event = 0; event < trace.memory.size(); ++event) {
    begin_ = std::min(begin_, trace.memory[event].time);
    end_ = std::max(end_, trace.memory[event].time);
  }
  for (const MemoryFailure& failure : trace.memory_failures) {
    begin_ = std::min(begin_, failure.time);
    end_ = std::max(end_, failure.time);
  }
  if (begin_ > end_) begin_ = end_ = 0;

  for (uint32_t place = 0; place < lane_ids_.size(); ++place) {
    const uint32_t count = lane_ids_[place];
    lane_ids_[place] = count == 0 ? kNone : static_cast<uint32_t>(lanes_.size());
    if (count == 0) continue;
    lanes_.push_back({place / kLanesOfATrack, static_cast<LaneKind>(place % kLanesOfATrack)});
    lanes_.back().spans.reserve(count);
  }
  for (uint32_t span = 0; span < trace.size(); ++span) {
    if (const uint32_t lane = LaneOf(span); lane != kNone) lanes_[lane].spans.push_back(span);
  }
  for (TraceLane& lane : lanes_) Arrange(trace, lane);
}

}  // namespace loupe
