// Runs and models as the library gives them: unreduced, and by range.
#include "features/graph/main_graph.h"
#include "features/library/library_tensor.h"
#include "features/runs/series_lookup.h"
#include "model/series/kept_points.h"
#include "proto/graph.pb.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

constexpr uint32_t kPageScalars = 1 << 18;
constexpr uint32_t kPageTensors = 4096;

struct Purging {
  bool purge = true;
  LOUPE_FIELDS(Purging, purge)
};

struct TagInfo {
  std::string tag;
  uint32_t series = 0;
  std::string plugin;
  std::string display_name;
  std::string description;
  Uint8Array content;
  LOUPE_FIELDS(TagInfo, tag, series, plugin, display_name, description, content)
};

struct TraceInfo {
  std::string tag;
  uint32_t series = 0;
  uint32_t point = 0;  // The last that is not purged.
  LOUPE_FIELDS(TraceInfo, tag, series, point)
};

struct RunInfo {
  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  std::vector<TagInfo> tags;
  std::vector<TraceInfo> traces;
  LOUPE_FIELDS(RunInfo, start_time, source_writer, tags, traces)
};

Result<RunInfo> PlainRunOf(const Scope& scope, const Purging& options) {
  const Run& run = scope.run();
  RunInfo info{run.start_time, run.source_writer};
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0 && !series.metadata) continue;
    const TagMetadata about = series.metadata.value_or(TagMetadata{});
    info.tags.push_back({series.tag(), id, about.plugin, about.display_name, about.description,
                         Uint8Array{about.plugin_content}});
  }
  for (uint32_t id = 0; id < run.run_metadata.size(); ++id) {
    const Series& traces = run.run_metadata[id];
    if (const auto last = LastPointOf(traces, options.purge)) {
      info.traces.push_back({traces.tag(), id, *last});
    }
  }
  return info;
}

struct PointRange {
  uint32_t series = 0;
  bool purge = true;
  IndexRange range;  // Among the points that purging leaves.
  LOUPE_FIELDS(PointRange, series, purge, range)
};

struct PagedPoints {
  uint32_t series;
  bool purge;
  std::vector<uint32_t> points;
};

// Kept, so that reading a series page by page stays linear.
const std::vector<uint32_t>& PointsOf(const Scope& scope, const PointRange& request) {
  const Series& series = SeriesOf(scope, request.series);
  std::optional<PagedPoints>& kept = scope.Cached<PagedPoints>();
  if (kept && kept->series == request.series && kept->purge == request.purge) return kept->points;
  PagedPoints shown{request.series, request.purge};
  const KeptPoints counted(series, request.purge);
  for (uint32_t point = 0; point < series.size(); ++point) {
    if (counted.Has(point)) shown.points.push_back(point);
  }
  return kept.emplace(std::move(shown)).points;
}

Result<uint32_t> CountPoints(const Scope& scope, const PointRange& request) {
  return static_cast<uint32_t>(PointsOf(scope, request).size());
}

struct ScalarColumns {
  Float64Array steps;
  Float64Array wall_times;
  Float64Array values;
  LOUPE_FIELDS(ScalarColumns, steps, wall_times, values)
};

Result<ScalarColumns> Scalars(const Scope& scope, const PointRange& request) {
  const Series& series = SeriesOf(scope, request.series);
  const std::vector<uint32_t>& points = PointsOf(scope, request);
  ScalarColumns columns;
  const uint32_t end = PageEnd(request.range, points.size(), kPageScalars);
  for (uint32_t i = request.range.begin; i < end; ++i) {
    if (!series.IsNumber(points[i])) {
      return Problem{.code = "not_scalar",
                     .message = "Tag '" + series.tag() + "' is not one number at step " +
                                std::to_string(series.step(points[i])) + ". Read its tensors."};
    }
    columns.steps.push_back(static_cast<double>(series.step(points[i])));
    columns.wall_times.push_back(series.wall_time(points[i]));
    columns.values.push_back(series.number(points[i]));
  }
  return columns;
}

struct TensorPoint {
  int64_t step = 0;
  double wall_time = 0;
  WholeTensor tensor;
  LOUPE_FIELDS(TensorPoint, step, wall_time, tensor)
};

Result<std::vector<TensorPoint>> Tensors(const Scope& scope, const PointRange& request) {
  const Series& series = SeriesOf(scope, request.series);
  const std::vector<uint32_t>& points = PointsOf(scope, request);
  std::vector<TensorPoint> page;
  bool is_pending = false;
  uint64_t bytes = 0;
  const uint32_t end = PageEnd(request.range, points.size(), kPageTensors);
  for (uint32_t i = request.range.begin; i < end && bytes < kPageBytes; ++i) {
    const uint32_t point = points[i];
    if (const StoredValue* stored = series.Stored(point)) bytes += stored->place.payload_bytes;
    const Result<Tensor> tensor = ReadPoint(scope.run(), series, point);
    if (!tensor && !IsPending(tensor.problem())) return tensor.problem();
    is_pending |= !tensor;
    if (is_pending) continue;
    ASSIGN_OR_RETURN(WholeTensor whole, WholeTensorOf(*tensor));
    bytes += whole.bytes.bytes.size();
    page.push_back({series.step(point), series.wall_time(point), std::move(whole)});
  }
  if (is_pending) return Pending();
  return page;
}

struct PlainNode {
  std::string name;
  std::string op;
  std::string device;
  std::vector<std::string> inputs;
  LOUPE_FIELDS(PlainNode, name, op, device, inputs)
};

struct PlainGraph {
  std::vector<PlainNode> nodes;
  Uint8Array bytes;
  LOUPE_FIELDS(PlainGraph, nodes, bytes)
};

Result<std::optional<PlainGraph>> GraphOf(const Scope& scope, const Nothing& /*arguments*/) {
  std::optional<PlainGraph> plain;
  const Run* run = scope.FindRun();
  if (run != nullptr && !run->has_graph()) return plain;
  ASSIGN_OR_RETURN(const SharedGraph graph, MainGraphOf(scope));
  plain = {.bytes = {graph->SerializeAsString()}};
  for (const pb::Node& node : graph->node()) {
    plain->nodes.push_back(
        {node.name(), node.op(), node.device(), {node.input().begin(), node.input().end()}});
  }
  return plain;
}

Result<std::optional<Uint8Array>> MetaGraphOf(const Scope& scope, const Nothing& /*arguments*/) {
  const Run& run = scope.run();
  if (!run.meta_graph) return std::optional<Uint8Array>();
  ASSIGN_OR_RETURN(std::string stored, run.ReadMetaGraph());
  return std::optional(Uint8Array{std::move(stored)});
}

struct NodeTiming {
  std::string device;
  std::string node;
  int64_t start_micros = 0;
  int64_t duration_micros = 0;
  LOUPE_FIELDS(NodeTiming, device, node, start_micros, duration_micros)
};

struct PlainTrace {
  int64_t step = 0;
  double wall_time = 0;
  std::vector<NodeTiming> timings;
  Uint8Array bytes;
  LOUPE_FIELDS(PlainTrace, step, wall_time, timings, bytes)
};

Result<PlainTrace> TraceOf(const Scope& scope, const SeriesPoint& at) {
  const Run& run = scope.run();
  const Series& traces =
      run.run_metadata[Scope::Checked(at.series, run.run_metadata.size(), "tag")];
  const StoredValue& stored = *traces.Stored(Scope::Checked(at.point, traces.size(), "step"));
  ASSIGN_OR_RETURN(RecordedStep trace, run.ReadStep(stored));
  PlainTrace plain{
      traces.step(at.point), traces.wall_time(at.point), {}, {std::move(trace.stored)}};
  for (const RecordedDevice& device : trace.devices) {
    for (const RecordedOp& op : device.ops) {
      plain.timings.push_back({device.name, op.name, op.start_us, op.total_us});
    }
  }
  return plain;
}

const QueryGroup kLibraryQueries([](QueryTable& table) {
  table.Add("library.run", PlainRunOf);
  table.Add("library.point_count", CountPoints);
  table.Add("library.scalars", Scalars);
  table.Add("library.tensors", Tensors);
  table.Add("library.graph", GraphOf);
  table.Add("library.meta_graph", MetaGraphOf);
  table.Add("library.run_metadata", TraceOf);
});

}  // namespace
}  // namespace loupe
