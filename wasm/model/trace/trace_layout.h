// A trace's spans in order of time and in rows, for drawing them and for finding one by its place.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reflect.h"
#include "model/trace/trace.h"

namespace loupe {

// Spans that lie deeper than this are counted everywhere, but not drawn.
constexpr uint32_t kMaxLaneRows = 256;
constexpr uint32_t kMostLaneColumns = 8192;

// Python frames straddle the edges of ops, and echoes hide kernels, so each has a lane of its own.
enum class LaneKind : uint8_t { kOps, kFrames, kEchoes };
LOUPE_ENUM(LaneKind, "ops, frames, echoes")

struct TraceLane {
  uint32_t track = 0;
  LaneKind kind = LaneKind::kOps;

  // By start, then the longer first, then as in the file. Of two that are open at one moment, the
  // later in this order is thus the inner.
  std::vector<uint32_t> spans;

  // Each span is in the first row that was free at its start, so spans of a row do not overlap.
  std::vector<std::vector<uint32_t>> rows;
};

// A stretch of one lane, as a screen shows it.
struct LaneView {
  uint32_t lane = 0;
  double from_us = 0;  // These count from TraceLayout::begin().
  double to_us = 0;
  uint32_t columns = 0;  // How many pixels that spans.
  uint32_t rows = 1;     // Only the first so many are wanted.
  LOUPE_FIELDS(LaneView, lane, from_us, to_us, columns, rows)
};

// What to draw of a LaneView. A block is one span, or several that are too narrow to tell apart.
struct LaneBlocks {
  static constexpr size_t kStride = 7;
  static constexpr size_t kSpan = 4;
  static constexpr size_t kTone = 6;

  double from_us = 0;
  double to_us = 0;
  // For each block: its row, start, end and number of spans; then of a long one among those, the
  // span itself, the position of its name in `names`, and its tone, which is the caller's to set.
  // Tones are those of StepPart, and at first all are that of computation.
  Float64Array blocks;
  std::vector<std::string> names;  // Long ones are cut short.
  LOUPE_FIELDS(LaneBlocks, from_us, to_us, blocks, names)
};

// The most memory that is in use within each column of a LaneView.
struct UseLevels {
  double from_us = 0;
  double to_us = 0;
  Float64Array levels;
  LOUPE_FIELDS(UseLevels, from_us, to_us, levels)
};

// Borrows the trace, which must not change.
class TraceLayout {
 public:
  explicit TraceLayout(const Trace& trace);

  // Those that have a span, by track and then by kind.
  const std::vector<TraceLane>& lanes() const { return lanes_; }

  // A position in lanes(), or kNone if the track has no such span.
  uint32_t LaneOf(uint32_t track, LaneKind kind) const {
    return lane_ids_[track * kLanesOfATrack + static_cast<uint32_t>(kind)];
  }
  uint32_t LaneOf(uint32_t span) const;

  // kNone if it is not drawn.
  uint32_t RowOf(uint32_t span) const;

  // The spans of one lane of a track that are open at `time`, the innermost first.
  std::vector<uint32_t> OpenAt(uint32_t track, LaneKind kind, int64_t time) const;

  // Its cost follows the number of pixels, and hardly that of spans.
  LaneBlocks BlocksIn(const LaneView& view) const;

  // The first and last moment of any span or memory event.
  int64_t begin() const { return begin_; }
  int64_t end() const { return end_; }
  uint32_t span_count() const { return span_count_; }

  // Between the trace's own times and microseconds from begin(). TimeOf() takes any number.
  double MicrosAt(int64_t time) const { return trace_.Micros(static_cast<double>(time - begin_)); }
  int64_t TimeOf(double micros) const;

 private:
  static constexpr uint32_t kLanesOfATrack = 3;

  const Trace& trace_;
  std::vector<TraceLane> lanes_;
  std::vector<uint32_t> lane_ids_;
  int64_t begin_ = INT64_MAX;
  int64_t end_ = INT64_MIN;
  uint32_t span_count_ = 0;
};

}  // namespace loupe
