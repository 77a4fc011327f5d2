// A profile as a whole: its verdict, its steps and its ops.
#include <algorithm>
#include <map>

#include "base/interval.h"
#include "base/text.h"
#include "features/profile/step_verdict.h"
#include "model/trace/sort_runs.h"

namespace loupe {
namespace {

constexpr uint32_t kMostListedRows = 2000;

struct ProfileSummary {
  std::string format;
  uint32_t spans = 0;  // With any begins that have no end.
  uint32_t memory_events = 0;
  std::optional<uint32_t> rank;
  std::optional<uint32_t> world_size;
  bool is_whole = true;
  LOUPE_FIELDS(ProfileSummary, format, spans, memory_events, rank, world_size, is_whole)
};

// It is asked while the file is read, so it works nothing out.
Result<ProfileSummary> SummariseProfile(const Scope& scope, const Nothing& /*arguments*/) {
  const Trace& trace = scope.trace();
  return ProfileSummary{std::string(trace.format), trace.size(),  trace.memory.size(), trace.rank,
                        trace.world_size,          trace.is_whole};
}

const JudgedSteps& StepsOf(const Scope& scope) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  std::optional<JudgedSteps>& kept = scope.Cached<JudgedSteps>();
  return kept ? *kept : kept.emplace(JudgeSteps(analysis));
}

struct LaneReport {
  uint32_t lane = 0;
  std::string process;
  std::string thread;
  LaneKind kind = LaneKind::kOps;
  uint32_t rows = 0;
  LOUPE_FIELDS(LaneReport, lane, process, thread, kind, rows)
};

// The thread of the steps comes first, then the devices, its Python calls, the host's other threads
// and the rest.
std::vector<LaneReport> LanesInOrder(const TraceAnalysis& analysis, uint32_t main_track) {
  const Trace& trace = analysis.trace;
  const std::vector<TraceLane>& lanes = analysis.layout.lanes();
  std::vector<int64_t> keys;
  for (const TraceLane& lane : lanes) {
    const uint32_t process = trace.tracks[lane.track].process;
    const bool is_device = analysis.activities.devices.contains(process);
    const int64_t group = lane.kind != LaneKind::kOps ? (lane.track == main_track ? 2 : 4)
                          : lane.track == main_track  ? 0
                          : is_device                 ? 1
                                                      : 3;
    keys.push_back(group << 32 | process);
  }
  std::vector<LaneReport> reports;
  for (const uint32_t id : OrderOf(keys)) {
    if (reports.size() == kMostListedRows) break;
    const TraceTrack& track = trace.tracks[lanes[id].track];
    reports.push_back({id, ProcessTitle(trace.processes[track.process]),
                       track.name.empty() ? "thread " + Abridged(track.id) : track.name,
                       lanes[id].kind, static_cast<uint32_t>(lanes[id].rows.size())});
  }
  return reports;
}

struct ProfileOutline {
  TracedFramework framework = TracedFramework::kUnknown;
  std::string gpu_name;
  uint32_t span_count = 0;
  uint32_t step_count = 0;
  double duration_us = 0;
  bool has_frames = false;
  StepVerdict verdict;
  std::vector<LaneReport> lanes;
  uint32_t lane_count = 0;
  LOUPE_FIELDS(ProfileOutline, framework, gpu_name, span_count, step_count, duration_us, has_frames,
               verdict, lanes, lane_count)
};

Result<ProfileOutline> OutlineProfile(const Scope& scope, const Nothing& /*arguments*/) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const JudgedSteps& steps = StepsOf(scope);
  const std::vector<TraceLane>& lanes = analysis.layout.lanes();
  return ProfileOutline{
      analysis.roles.framework,
      analysis.trace.gpu_name,
      analysis.layout.span_count(),
      static_cast<uint32_t>(steps.spans.size()),
      analysis.layout.MicrosAt(analysis.layout.end()),
      std::ranges::any_of(lanes, [](const TraceLane& l) { return l.kind == LaneKind::kFrames; }),
      steps.verdict,
      LanesInOrder(analysis, steps.main_track),
      static_cast<uint32_t>(lanes.size())};
}

struct StepPage {
  uint32_t skip = 0;
  uint32_t count = 0;
  LOUPE_FIELDS(StepPage, skip, count)
};

Result<std::vector<ProfiledStep>> ListSteps(const Scope& scope, const StepPage& page) {
  const JudgedSteps& steps = StepsOf(scope);
  std::vector<ProfiledStep> listed;
  for (size_t i = page.skip;
       i < steps.spans.size() && listed.size() < std::min(page.count, kMostListedRows); ++i) {
    listed.push_back(steps.Describe(AnalysisOf(scope), i));
  }
  return listed;
}

enum class OpOrder { kSelf, kTotal, kCount, kLaunched };
LOUPE_ENUM(OpOrder, "self, total, count, launched")

enum class OpPlace { kAnywhere, kHost, kDevice };
LOUPE_ENUM(OpPlace, "anywhere, host, device")

struct OpRequest {
  std::optional<Interval> range_us;  // Absent for the whole trace.
  std::string search;
  OpPlace place = OpPlace::kAnywhere;
  OpOrder order = OpOrder::kSelf;
  uint32_t skip = 0;
  uint32_t count = 0;
  LOUPE_FIELDS(OpRequest, range_us, search, place, order, skip, count)
};

struct TimedOp {
  uint32_t id = 0;  // Of its name.
  std::string name;
  StepPart part = StepPart::kHost;
  bool is_on_device = false;
  uint32_t count = 0;
  double total_us = 0;
  double self_us = 0;
  double launched_us = 0;
  uint32_t longest = 0;  // A span.
  LOUPE_FIELDS(TimedOp, id, name, part, is_on_device, count, total_us, self_us, launched_us,
               longest)
};

struct TimedOps {
  uint32_t listed = 0;  // How many names fit the request, of which `ops` are a part.
  uint32_t skipped = 0;
  std::vector<TimedOp> ops;
  std::optional<TimeSplit> split;  // Of the range, if there is one.
  LOUPE_FIELDS(TimedOps, listed, skipped, ops, split)
};

// What the last request came to, for the next page of it.
struct OpListing {
  OpRequest request;
  std::vector<OpTimes> in_range;
  std::optional<TimeSplit> split;
  std::vector<uint32_t> names;
};

bool HaveOneRange(const OpRequest& a, const OpRequest& b) {
  if (!a.range_us || !b.range_us) return !a.range_us && !b.range_us;
  return a.range_us->Fields() == b.range_us->Fields();
}

std::vector<uint32_t> NamesInOrder(const TraceAnalysis& analysis, const std::vector<OpTimes>& times,
                                   const OpRequest& request) {
  std::vector<uint32_t> names;
  std::vector<int64_t> keys;
  for (uint32_t name = 0; name < times.size(); ++name) {
    const OpTimes& op = times[name];
    if (op.count == 0 || !ContainsIgnoringCase(analysis.trace.names[name], request.search))
      continue;
    const OpPlace place = analysis.roles.IsOnDevice(op.longest) ? OpPlace::kDevice : OpPlace::kHost;
    if (request.place != OpPlace::kAnywhere && request.place != place) continue;
    const std::array<double, 4> values = {op.self, op.total, 1.0 * op.count, op.launched};
    names.push_back(name);
    // The bits of doubles that are not negative are in the order of their values.
    keys.push_back(-std::bit_cast<int64_t>(values[static_cast<size_t>(request.order)]));
  }
  std::vector<uint32_t> order = OrderOf(keys);
  for (uint32_t& position : order) position = names[position];
  return order;
}

Result<TimedOps> ListOps(const Scope& scope, const OpRequest& request) {
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const Trace& trace = analysis.trace;
  std::optional<OpListing>& kept = scope.Cached<OpListing>();
  const bool has_range = kept && HaveOneRange(kept->request, request);
  if (!has_range) {
    OpListing listing{request};
    if (request.range_us) {
      const int64_t from = analysis.layout.TimeOf(request.range_us->from);
      const TimeRange range{from, std::max(from, analysis.layout.TimeOf(request.range_us->to))};
      listing.in_range =
          TimeOps(analysis.layout, analysis.roles, analysis.launches, range, nullptr);
      listing.split = analysis.Split(range);
    }
    kept = std::move(listing);
  }
  const std::vector<OpTimes>& times = request.range_us ? kept->in_range : analysis.ops;
  const OpRequest& last = kept->request;
  if (!has_range || last.search != request.search || last.place != request.place ||
      last.order != request.order) {
    kept->names = NamesInOrder(analysis, times, request);
    kept->request = request;
  }
  TimedOps reply{static_cast<uint32_t>(kept->names.size()), request.skip, {}, kept->split};
  for (size_t i = request.skip;
       i < kept->names.size() && reply.ops.size() < std::min(request.count, kMostListedRows); ++i) {
    const uint32_t name = kept->names[i];
    const OpTimes& op = times[name];
    reply.ops.push_back({name, trace.names[name], analysis.ToneOf(op.longest),
                         analysis.roles.IsOnDevice(op.longest), op.count, trace.Micros(op.total),
                         trace.Micros(op.self), trace.Micros(op.launched), op.longest});
  }
  return reply;
}

struct OpName {
  uint32_t id = 0;
  LOUPE_FIELDS(OpName, id)
};

struct CallGroup {
  std::string label;
  uint32_t count = 0;
  double total_us = 0;
  LOUPE_FIELDS(CallGroup, label, count, total_us)
};

// The calls of one op in the whole trace. The lists hold the groups with most time.
struct OpCalls {
  std::vector<CallGroup> shapes;  // For a kernel, those of the op that launched it.
  std::vector<CallGroup> sources;
  uint32_t grouped = 0;  // The first so many calls are in the groups.
  uint32_t count = 0;
  LOUPE_FIELDS(OpCalls, shapes, sources, grouped, count)
};

std::vector<CallGroup> LargestGroups(const std::map<std::string, CallGroup>& groups) {
  constexpr size_t kMostGroups = 20;
  std::vector<CallGroup> all;
  std::vector<int64_t> keys;
  for (const auto& [label, group] : groups) {
    if (label.empty()) continue;
    all.push_back({label, group.count, group.total_us});
    keys.push_back(-std::bit_cast<int64_t>(group.total_us));
  }
  std::vector<CallGroup> largest;
  for (const uint32_t i : OrderOf(keys)) {
    if (largest.size() < kMostGroups) largest.push_back(all[i]);
  }
  return largest;
}

std::string ShapesOf(const TraceAnalysis& analysis, uint32_t span) {
  const Trace& trace = analysis.trace;
  Bytes shapes = trace.Detail(trace.detail_ids[span], SpanDetail::kShapes);
  const uint32_t call = analysis.roles.IsOnDevice(span) ? analysis.launches.CallOf(span) : kNone;
  if (call == kNone) return Abridged(shapes);
  for (const uint32_t op :
       analysis.layout.OpenAt(trace.track_ids[call], LaneKind::kOps, trace.starts[call])) {
    if (shapes.empty()) shapes = trace.Detail(trace.detail_ids[op], SpanDetail::kShapes);
  }
  return Abridged(shapes);
}

Result<OpCalls> GroupCalls(const Scope& scope, const OpName& op) {
  constexpr uint32_t kMostGroupedCalls = 10'000;
  const TraceAnalysis& analysis = AnalysisOf(scope);
  const Trace& trace = analysis.trace;
  OpCalls calls{.count = analysis.ops[Scope::Checked(op.id, analysis.ops.size(), "op")].count};
  std::map<std::string, CallGroup> shapes;
  std::map<std::string, CallGroup> sources;
  for (uint32_t span = 0; span < trace.size() && calls.grouped < kMostGroupedCalls; ++span) {
    if (trace.name_ids[span] != op.id || trace.lengths[span] < 0 || !IsOp(trace.kinds[span]))
      continue;
    ++calls.grouped;
    for (CallGroup* group :
         {&shapes[ShapesOf(analysis, span)], &sources[SourceLineOf(analysis.StackOf(span))]}) {
      ++group->count;
      group->total_us += analysis.Micros(trace.lengths[span]);
    }
  }
  calls.shapes = LargestGroups(shapes);
  calls.sources = LargestGroups(sources);
  return calls;
}

const QueryGroup kProfileQueries([](QueryTable& table) {
  table.Add("profile.summary", SummariseProfile, kForPages);
  table.Add("profile.outline", OutlineProfile, kForPages);
  table.Add("profile.steps", ListSteps, kForPages);
  table.Add("profile.ops", ListOps, kForPages);
  table.Add("profile.calls", GroupCalls, kForPages);
});

}  // namespace
}  // namespace loupe
