// A profile's timeline: what to draw of a lane, the arrows between lanes, and one span in full.
#include "base/interval.h"
#include "base/text.h"
#include "features/profile/analysis.h"

namespace loupe {
namespace {

// More would hide what they point at.
constexpr size_t kMostArrows = 100;

// The tone of a block is its StepPart.
Result<LaneBlocks> DrawLane(const Scope& scope, const LaneView& view) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  LaneBlocks lane = analysis.layout.BlocksIn(view);
  for (size_t at = 0; at < lane.blocks.size(); at += LaneBlocks::kStride) {
    const auto span = static_cast<uint32_t>(lane.blocks[at + LaneBlocks::kSpan]);
    lane.blocks[at + LaneBlocks::kTone] = static_cast<double>(analysis.ToneOf(span));
  }
  return lane;
}

struct PlacedSpan {
  uint32_t span = 0;
  std::string name;
  uint32_t lane = 0;
  uint32_t row = 0;  // kMaxLaneRows if it is not drawn.
  double start_us = 0;
  double duration_us = 0;
  LOUPE_FIELDS(PlacedSpan, span, name, lane, row, start_us, duration_us)
};

PlacedSpan Placed(const TraceAnalysis& analysis, uint32_t span) {
  const Trace& trace = analysis.trace;
  return {span,
          Abridged(trace.names[trace.name_ids[span]]),
          analysis.layout.LaneOf(span),
          std::min(analysis.layout.RowOf(span), kMaxLaneRows),
          analysis.layout.MicrosAt(trace.starts[span]),
          analysis.Micros(trace.lengths[span])};
}

struct LaunchArrow {
  PlacedSpan call;
  PlacedSpan work;
  LOUPE_FIELDS(LaunchArrow, call, work)
};

// To the kernels and copies that start in a stretch, or none if there are too many.
Result<std::vector<LaunchArrow>> ListArrows(const Scope& scope, const Interval& range_us) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const Trace& trace = analysis.trace;
  const int64_t from = analysis.layout.TimeOf(range_us.from);
  const int64_t to = analysis.layout.TimeOf(range_us.to);
  std::vector<uint32_t> works;
  for (const TraceLane& lane : analysis.layout.lanes()) {
    if (!analysis.activities.devices.contains(trace.tracks[lane.track].process)) continue;
    const std::vector<uint32_t>& spans = lane.spans;
    const auto is_before = [&](uint32_t at) { return trace.starts[spans[at]] < from; };
    for (uint32_t at = PartitionPoint(0, spans.size(), is_before);
         at < spans.size() && trace.starts[spans[at]] <= to; ++at) {
      if (analysis.roles.IsOnDevice(spans[at])) works.push_back(spans[at]);
      if (works.size() > kMostArrows) return std::vector<LaunchArrow>();
    }
  }
  std::vector<LaunchArrow> arrows;
  for (const uint32_t work : works) {
    const uint32_t call = analysis.launches.CallOf(work);
    if (call != kNone) arrows.push_back({Placed(analysis, call), Placed(analysis, work)});
  }
  return arrows;
}

enum class SpanMove { kStay, kPrevious, kNext, kOut, kIn };
LOUPE_ENUM(SpanMove, "stay, previous, next, out, in")

struct SpanRequest {
  uint32_t span = 0;
  SpanMove move = SpanMove::kStay;  // Asks for a neighbour instead, if there is one.
  LOUPE_FIELDS(SpanRequest, span, move)
};

struct SpanFact {
  SpanDetail kind = SpanDetail::kOther;
  std::string value;
  LOUPE_FIELDS(SpanFact, kind, value)
};

struct SpanReport {
  PlacedSpan place;
  std::string name;  // In full.
  uint32_t name_id = 0;
  SpanKind kind = SpanKind::kUnmarked;
  std::vector<SpanFact> facts;
  std::vector<PlacedSpan> callers;  // The ops around it, or around its launch, the innermost first.
  std::vector<LaunchArrow> arrows;  // To it, or from it or the calls inside it.
  std::vector<std::string> stack;
  std::string source;
  LOUPE_FIELDS(SpanReport, place, name, name_id, kind, facts, callers, arrows, stack, source)
};

uint32_t Neighbour(const TraceAnalysis& analysis, uint32_t span, SpanMove move) {
  const Trace& trace = analysis.trace;
  const auto& rows = analysis.layout.lanes()[analysis.layout.LaneOf(span)].rows;
  const uint32_t row = analysis.layout.RowOf(span);
  const uint32_t wanted = row + (move == SpanMove::kIn) - (move == SpanMove::kOut);
  if (row == kNone || wanted >= rows.size()) return span;
  const std::vector<uint32_t>& spans = rows[wanted];
  const bool counts_ties = move == SpanMove::kNext || move == SpanMove::kOut;
  uint32_t at = PartitionPoint(0, spans.size(), [&](uint32_t i) {
    return trace.starts[spans[i]] < trace.starts[span] + counts_ties;
  });
  if (move == SpanMove::kPrevious || move == SpanMove::kOut) --at;
  if (move == SpanMove::kStay || at >= spans.size()) return span;
  return move == SpanMove::kIn && trace.starts[spans[at]] >= trace.end(span) ? span : spans[at];
}

Result<SpanReport> ReportSpan(const Scope& scope, const SpanRequest& request) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const Trace& trace = analysis.trace;
  if (request.span >= trace.size() || analysis.layout.LaneOf(request.span) == kNone) {
    return BadRequest("There is no such span.");
  }
  const uint32_t span = Neighbour(analysis, request.span, request.move);
  const uint32_t name = trace.name_ids[span];
  SpanReport report{Placed(analysis, span), trace.names[name], name, trace.kinds[span]};
  for (auto id = static_cast<int>(SpanDetail::kShapes); id <= static_cast<int>(SpanDetail::kOther);
       ++id) {
    const auto kind = static_cast<SpanDetail>(id);
    const Bytes value = trace.Detail(trace.detail_ids[span], kind);
    if (!value.empty() && kind != SpanDetail::kStack)
      report.facts.push_back({kind, Abridged(value)});
  }

  const uint32_t call = analysis.roles.IsOnDevice(span) ? analysis.launches.CallOf(span) : kNone;
  const uint32_t inner = call == kNone ? span : call;
  for (const uint32_t outer :
       analysis.layout.OpenAt(trace.track_ids[inner], LaneKind::kOps, trace.starts[inner])) {
    if (outer != span && trace.end(outer) >= trace.end(inner)) {
      report.callers.push_back(Placed(analysis, outer));
    }
  }
  if (call != kNone) report.arrows.push_back({Placed(analysis, call), report.place});
  const std::vector<uint32_t>& spans = analysis.layout.lanes()[report.place.lane].spans;
  const auto is_before = [&](uint32_t at) { return trace.starts[spans[at]] < trace.starts[span]; };
  for (uint32_t at = PartitionPoint(0, spans.size(), is_before);
       at < spans.size() && trace.starts[spans[at]] <= trace.end(span); ++at) {
    if (trace.end(spans[at]) > trace.end(span) || report.arrows.size() == kMostArrows) continue;
    for (const Launches::Linked work : analysis.launches.WorkOf(spans[at])) {
      if (report.arrows.size() == kMostArrows) break;
      report.arrows.push_back({Placed(analysis, spans[at]), Placed(analysis, work.span)});
    }
  }
  report.stack = analysis.StackOf(span);
  report.source = SourceLineOf(report.stack);
  return report;
}

const QueryGroup kTimelineQueries([](QueryTable& table) {
  table.Add("profile.lane", DrawLane, kForPages);
  table.Add("profile.arrows", ListArrows, kForPages);
  table.Add("profile.span", ReportSpan, kForPages);
});

}  // namespace
}  // namespace loupe
