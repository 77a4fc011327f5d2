#include <algorithm>

#include "features/memory/chrome_trace.h"
#include "features/memory/open_step.h"
#include "features/memory/peaks_json.h"
#include "features/memory/traced_peak.h"
#include "model/series/kept_points.h"
#include "model/series/run.h"
#include "proto/graph.pb.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kMostTensors = 500;
constexpr size_t kSlowestOps = 50;

// A trace without timings, such as PyTorch writes, is no larger. Others need not be read to tell.
constexpr uint32_t kLargestEmptyTraceBytes = 1024;

struct StepChoice {
  StepOrigin origin = StepOrigin::kGraph;
  uint32_t series = 0;
  std::string tag;
  bool is_empty = false;
  LOUPE_FIELDS(StepChoice, origin, series, tag, is_empty)
};

// Traces come first, in the order in which they were written.
Result<std::vector<StepChoice>> Choices(const Scope& scope, const Nothing& /*arguments*/) {
  if (scope.unit().plan().kind == UnitKind::kModel) return std::vector<StepChoice>(1);
  const Run& run = scope.run();
  std::vector<StepChoice> choices;
  bool is_pending = false;
  for (uint32_t id = 0; id < run.run_metadata.size(); ++id) {
    const Series& series = run.run_metadata[id];
    const std::optional<uint32_t> point = LastPointOf(series);
    if (!point) continue;
    choices.push_back({StepOrigin::kTrace, id, series.tag()});
    if (series.Stored(*point)->place.payload_bytes > kLargestEmptyTraceBytes) continue;
    const Result<RecordedStep> trace = run.ReadStep(*series.Stored(*point));
    is_pending |= !trace && IsPending(trace.problem());
    choices.back().is_empty = trace && TracedStep(*trace, pb::Graph()).ops.empty();
  }
  if (is_pending) return Pending();
  if (run.has_graph()) choices.emplace_back();
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.metadata && series.metadata->plugin.starts_with("graph_run_metadata") &&
        LastPointOf(series)) {
      choices.push_back({StepOrigin::kFunction, id, series.tag()});
    }
  }
  return choices;
}

struct DeviceReport {
  std::string name;
  bool is_channel = false;
  int64_t peak_bytes = 0;
  int64_t peak_us = 0;
  int64_t best_case_bytes = 0;
  int64_t worst_case_bytes = 0;
  int64_t variable_bytes = 0;
  int64_t total_bytes = 0;
  uint32_t rows = 0;
  LOUPE_FIELDS(DeviceReport, name, is_channel, peak_bytes, peak_us, best_case_bytes,
               worst_case_bytes, variable_bytes, total_bytes, rows)
};

struct StepReport {
  std::vector<DeviceReport> devices;
  uint32_t worst_device = 0;
  int64_t duration_us = 0;
  uint32_t ops = 0;
  uint32_t ops_in_graph = 0;
  std::string graph_name;
  std::vector<OpReport> slowest;
  std::optional<EstimateNotes> estimate;
  LOUPE_FIELDS(StepReport, devices, worst_device, duration_us, ops, ops_in_graph, graph_name,
               slowest, estimate)
};

Result<StepReport> Report(const Scope& scope, const StepSource& source) {
  ASSIGN_OR_RETURN(const OpenStep* open, StepOf(scope, source));
  const TimedStep& step = open->step;
  StepReport report{{},
                    WorstDevice(open->usage),
                    step.DurationUs(),
                    static_cast<uint32_t>(step.ops.size()),
                    0,
                    open->graph_name,
                    SlowestOps(step, kSlowestOps),
                    open->notes};
  for (const StepOp& op : step.ops) report.ops_in_graph += op.node.empty() ? 0 : 1;
  for (size_t id = 0; id < step.devices.size(); ++id) {
    const Usage& usage = open->usage[id];
    report.devices.push_back({step.devices[id].name, step.devices[id].is_channel, usage.peak_bytes,
                              usage.peak_us, usage.best_case_bytes, usage.worst_case_bytes,
                              open->footprints[id].variable_bytes, open->footprints[id].total_bytes,
                              open->timeline->RowsOf(id)});
  }
  return report;
}

// The view's lane is a device.
struct TrackQuery {
  StepSource source;
  LaneView view;
  LOUPE_FIELDS(TrackQuery, source, view)
};

struct DeviceTrack {
  UseLevels use;
  LaneBlocks ops;
  LOUPE_FIELDS(DeviceTrack, use, ops)
};

Result<DeviceTrack> TrackOf(const Scope& scope, const TrackQuery& request) {
  ASSIGN_OR_RETURN(const OpenStep* open, StepOf(scope, request.source));
  LaneView view = request.view;
  const Usage& usage = open->usage[Scope::Checked(view.lane, open->usage.size(), "device")];
  const uint32_t columns = std::clamp<uint32_t>(view.columns, 1, kMostLaneColumns);
  view.lane = open->timeline->layout.LaneOf(view.lane, LaneKind::kOps);
  return DeviceTrack{
      {view.from_us, view.to_us, HighestLevels(usage, view.from_us, view.to_us, columns)},
      view.lane == kNone ? LaneBlocks{view.from_us, view.to_us}
                         : open->timeline->layout.BlocksIn(view)};
}

struct InstantQuery {
  StepSource source;
  InstantRequest at;
  LOUPE_FIELDS(InstantQuery, source, at)
};

Result<Instant> Alive(const Scope& scope, const InstantQuery& request) {
  ASSIGN_OR_RETURN(const OpenStep* open, StepOf(scope, request.source));
  InstantRequest at = request.at;
  at.count = std::min(at.count, kMostTensors);
  return InstantOf(open->step, open->usage[Scope::Checked(at.device, open->usage.size(), "device")],
                   at);
}

struct BudgetQuery {
  StepSource source;
  int64_t budget_bytes = 0;
  LOUPE_FIELDS(BudgetQuery, source, budget_bytes)
};

Result<BatchFit> Fit(const Scope& scope, const BudgetQuery& request) {
  ASSIGN_OR_RETURN(const OpenStep* opened, StepOf(scope, request.source));
  if (!opened->plan) return BadRequest("A recorded step has no batch size to vary.");
  return LargestBatch(*opened->plan, request.budget_bytes);
}

// As JSON text, in which sizes beyond 2^53 keep their digits.
Result<std::string> Peaks(const Scope& scope, const StepSource& source) {
  ASSIGN_OR_RETURN(const OpenStep* opened, StepOf(scope, source));
  JsonStream out;
  WritePeaks(PeaksOf(opened->step), out);
  return out.Drain(SIZE_MAX).value_or("");
}

Result<Uint8Array> ChromeTrace(const Scope& scope, const StepSource& source) {
  ASSIGN_OR_RETURN(const OpenStep* opened, StepOf(scope, source));
  return Uint8Array{ChromeTraceOf(*opened)};
}

const QueryGroup kMemoryQueries([](QueryTable& table) {
  table.Add("memory.choices", Choices, kForPages);
  table.Add("memory.step", Report, kForPages);
  table.Add("memory.track", TrackOf, kForPages);
  table.Add("memory.instant", Alive, kForPages);
  table.Add("memory.fit", Fit, kForPages);
  table.Add("memory.peaks", Peaks, kForPages);
  table.Add("memory.chrome_trace", ChromeTrace, kForPages);
});

}  // namespace
}  // namespace loupe
