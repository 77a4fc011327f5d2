#include <memory>

#include "features/export/export.h"
#include "features/memory/peaks_json.h"
#include "features/memory/traced_peak.h"
#include "model/graph/graph_set.h"
#include "model/series/kept_points.h"
#include "model/series/run.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

bool WritePoint(Unit& unit, const Series& series, uint32_t point, JsonStream& out) {
  out.Raw(R"({"step":)").Int(series.step(point));
  out.Raw(R"(,"wall_time":)").Float(series.wall_time(point)).Raw(R"(,"tensor":)");
  const StoredValue* stored = series.Stored(point);
  if (stored == nullptr) {
    WriteScalar(series.ScalarDType(point), series.number(point), out);
  } else if (!WriteOrNull(unit, unit.contents().run()->ReadTensor(*stored), out,
                          [&out](const Tensor& tensor) { WriteTensor(tensor, out); })) {
    return false;
  }
  out.Raw("}");
  return true;
}

void WriteSeries(Unit& unit, const Series& series, bool purge, JsonStream& out) {
  const TagMetadata metadata = series.metadata.value_or(TagMetadata{});
  out.Text(series.tag()).Raw(":{").Key("plugin").Text(metadata.plugin);
  out.Key("display_name").Text(metadata.display_name);
  out.Key("description").Text(metadata.description);
  out.Key("plugin_content").Base64(metadata.plugin_content);
  out.Key("events").ArrayLater(series.size(), [&unit, &series, kept = KeptPoints(series, purge)](
                                                  JsonStream& item, uint64_t i) {
    const auto point = static_cast<uint32_t>(i);
    return !kept.Has(point) || WritePoint(unit, series, point, item);
  });
  out.Raw("}");
}

void WriteGraph(const pb::Graph& graph, JsonStream& out) {
  out.Raw("{").Key("nodes").Array(graph.node(), [&out](const pb::Node& node) {
    out.Raw("{").Key("name").Text(node.name()).Key("op").Text(node.op());
    out.Key("device").Text(node.device());
    out.Key("inputs").Array(node.input(), [&out](Bytes input) { out.Text(input); }).Raw("}");
  });
  out.Raw("}");
}

bool WriteLastTrace(Unit& unit, const Series& traces, const pb::Graph& graph, bool purge,
                    JsonStream& out) {
  const std::optional<uint32_t> last = LastPointOf(traces, purge);
  if (!last) return true;
  out.Text(traces.tag()).Raw(":");
  return WriteOrNull(unit, unit.contents().run()->ReadStep(*traces.Stored(*last)), out,
                     [&](const RecordedStep& trace) {
                       out.Raw("{").Key("devices");
                       WritePeaks(TracedPeaks(trace, graph), out);
                       out.Raw("}");
                     });
}

bool WriteGraphAndTraces(Unit& unit, bool purge, JsonStream& out) {
  const Run& run = *unit.contents().run();
  auto graph = std::make_shared<pb::Graph>();
  out.Text("graph").Raw(":");
  if (!run.has_graph()) {
    out.Raw("null");
  } else if (!WriteOrNull(unit, unit.contents().graphs()->ReadOwn(), out,
                          [&](const pb::Graph& read) { WriteGraph(*graph = read, out); })) {
    return false;
  }
  out.Key("run_metadata").Raw("{");
  out.Later(run.run_metadata.size(), [&unit, &run, graph, purge](JsonStream& item, uint64_t id) {
    return WriteLastTrace(unit, run.run_metadata[static_cast<uint32_t>(id)], *graph, purge, item);
  });
  out.Raw("}");
  return true;
}

}  // namespace

void ExportRun(Unit& unit, bool purge, JsonStream& out) {
  const Run& run = *unit.contents().run();
  out.Raw("{").Key("name").Text(unit.plan().name).Key("start_time");
  run.start_time ? out.Float(*run.start_time) : out.Raw("null");
  out.Key("source_writer").TextOrNull(run.source_writer.value_or(""));
  out.Key("has_meta_graph").Raw(run.meta_graph ? "true" : "false");
  out.Key("plugin_assets").Raw("{");
  for (const PluginAssets& assets : unit.plan().assets) {
    out.Key(assets.plugin).Array(assets.names, [&out](Bytes name) { out.Text(name); });
  }
  out.Raw("}").Key("tags").Raw("{");
  out.Later(run.series.size(), [&unit, &run, purge](JsonStream& item, uint64_t id) {
    const Series& series = run.series[static_cast<uint32_t>(id)];
    if (series.size() > 0) WriteSeries(unit, series, purge, item);
    return true;
  });
  out.Raw("},").Later(1, [&unit, purge](JsonStream& item, uint64_t /*index*/) {
    return WriteGraphAndTraces(unit, purge, item);
  });
  out.Raw("}");
}

}  // namespace loupe
