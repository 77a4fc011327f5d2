#include "features/memory/step_timeline.h"

#include <algorithm>
#include <string>

#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

int64_t DurationOf(const StepOp& op) { return std::max(op.end_us, op.start_us) - op.start_us; }

const Trace& Filled(Trace& trace, const TimedStep& step) {
  trace.ticks_per_us = 1;
  for (size_t device = 0; device < step.devices.size(); ++device) {
    trace.TrackOf(trace.ProcessOf(std::to_string(device)), "");
  }
  for (const StepOp& op : step.ops) {
    trace.Add(TraceSpan{.start = std::min(op.start_us, kMaxTraceTime),
                        .length = std::min(DurationOf(op), kMaxSpanLength),
                        .name = trace.InternName(op.name),
                        .track = op.device,
                        .kind = SpanKind::kOperator});
  }
  return trace;
}

}  // namespace

StepTimeline::StepTimeline(const TimedStep& step) : layout(Filled(trace, step)) {}

uint32_t StepTimeline::RowsOf(uint32_t device) const {
  const uint32_t lane = layout.LaneOf(device, LaneKind::kOps);
  return lane == kNone ? 0 : static_cast<uint32_t>(layout.lanes()[lane].rows.size());
}

std::vector<OpReport> SlowestOps(const TimedStep& step, size_t count) {
  std::vector<int64_t> keys;
  keys.reserve(step.ops.size());
  for (const StepOp& op : step.ops) keys.push_back(-DurationOf(op));
  std::vector<OpReport> slowest;
  for (const uint32_t id : OrderOf(keys)) {
    if (slowest.size() == count || keys[id] == 0) break;
    slowest.push_back(ReportOf(step.ops[id]));
  }
  return slowest;
}

}  // namespace loupe
