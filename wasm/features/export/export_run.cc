#include <algorithm>
#include <cmath>
#include <memory>

#include "features/export/export.h"
#include "features/memory/peaks_json.h"
#include "features/memory/traced_peak.h"
#include "model/graph/graph_set.h"
#include "model/series/kept_points.h"
#include "model/series/run.h"
#include "model/training/training.h"
#include "proto/graph.pb.h"

namespace loupe {
namespace {

bool WritePoint(Unit& unit, const Run& run, const Series& series, uint32_t point, JsonStream& out) {
  out.Raw(R"({"step":)").Int(series.step(point));
  out.Raw(R"(,"wall_time":)").Float(series.wall_time(point)).Raw(R"(,"tensor":)");
  const StoredValue* stored = series.Stored(point);
  if (stored == nullptr) {
    WriteScalar(series.ScalarDType(point), series.number(point), out);
  } else if (!WriteOrNull(unit, run.ReadTensor(*stored), out,
                          [&out](const Tensor& tensor) { WriteTensor(tensor, out); })) {
    return false;
  }
  out.Raw("}");
  return true;
}

void WriteSeries(Unit& unit, const Run& run, const Series& series, bool purge, JsonStream& out) {
  const TagMetadata metadata = series.metadata.value_or(TagMetadata{});
  out.Text(series.tag()).Raw(":{").Key("plugin").Text(metadata.plugin);
  out.Key("display_name").Text(metadata.display_name);
  out.Key("description").Text(metadata.description);
  out.Key("plugin_content").Base64(metadata.plugin_content);
  out.Key("events").ArrayLater(
      series.size(),
      [&unit, &run, &series, kept = KeptPoints(series, purge)](JsonStream& item, uint64_t i) {
        const auto point = static_cast<uint32_t>(i);
        return !kept.Has(point) || WritePoint(unit, run, series, point, item);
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

bool WriteLastTrace(Unit& unit, const Run& run, const Series& traces, const pb::Graph& graph,
                    bool purge, JsonStream& out) {
  const std::optional<uint32_t> last = LastPointOf(traces, purge);
  if (!last) return true;
  out.Text(traces.tag()).Raw(":");
  return WriteOrNull(unit, run.ReadStep(*traces.Stored(*last)), out,
                     [&](const RecordedStep& trace) {
                       out.Raw("{").Key("devices");
                       WritePeaks(TracedPeaks(trace, graph), out);
                       out.Raw("}");
                     });
}

bool WriteGraphAndTraces(Unit& unit, const Run& run, bool purge, JsonStream& out) {
  auto graph = std::make_shared<pb::Graph>();
  out.Text("graph").Raw(":");
  if (!run.has_graph()) {
    out.Raw("null");
  } else if (!WriteOrNull(unit, run.graphs()->ReadOwn(), out,
                          [&](const pb::Graph& read) { WriteGraph(*graph = read, out); })) {
    return false;
  }
  out.Key("run_metadata").Raw("{");
  out.Later(run.run_metadata.size(), [&unit, &run, graph, purge](JsonStream& item, uint64_t id) {
    return WriteLastTrace(unit, run, run.run_metadata[static_cast<uint32_t>(id)], *graph, purge,
                          item);
  });
  out.Raw("}");
  return true;
}

// {"name", "training", "tags": {TAG: [{"step", "wall_time", "value", "superseded"}]}}
void WriteTextLog(const Scope& scope, const SeriesChoice& choice, JsonStream& out) {
  const TrainingLog& log = scope.log();
  const Run& run = *log.run;
  out.Raw("{").Key("name").Text(log.name).Key("training").Text(scope.unit().plan().name);
  out.Key("tags").Raw("{");
  out.Later(run.series.size(), [scope, &run, choice](JsonStream& tags, uint64_t index) {
    const auto id = static_cast<uint32_t>(index);
    const Series& series = run.series[id];
    if (series.size() == 0 || !IsChosen(choice, id)) return true;
    tags.Text(series.tag())
        .Raw(":")
        .ArrayLater(series.size(),
                    [&series, kept = KeptPoints(series, /*purge=*/false),
                     superseded = SupersededPoints(scope.trainings(), scope.log(), series)](
                        JsonStream& item, uint64_t i) {
                      const auto point = static_cast<uint32_t>(i);
                      if (!kept.Has(point)) return true;
                      item.Raw(R"({"step":)").Int(series.step(point)).Key("wall_time");
                      const double wall_time = series.wall_time(point);
                      std::isnan(wall_time) ? item.Raw("null") : item.Float(wall_time);
                      item.Key("value").Float(series.number(point));
                      item.Key("superseded").Raw(superseded.Has(point) ? "true}" : "false}");
                      return true;
                    });
    return true;
  });
  out.Raw("}}");
}

}  // namespace

void ExportLog(const Scope& scope, bool purge, const SeriesChoice& choice, JsonStream& out) {
  Unit& unit = scope.unit();
  const TrainingLog& log = scope.log();
  if (log.is_text) return WriteTextLog(scope, choice, out);
  const Run& run = *log.run;
  out.Raw("{").Key("name").Text(log.name).Key("start_time");
  run.start_time ? out.Float(*run.start_time) : out.Raw("null");
  out.Key("source_writer").TextOrNull(run.source_writer.value_or(""));
  out.Key("has_meta_graph").Raw(run.meta_graph ? "true" : "false");
  out.Key("plugin_assets").Raw("{");
  const auto plan = std::ranges::find(unit.plan().logs, log.name, &LogPlan::name);
  for (const PluginAssets& assets : plan->assets) {
    out.Key(assets.plugin).Array(assets.names, [&out](Bytes name) { out.Text(name); });
  }
  out.Raw("}").Key("tags").Raw("{");
  out.Later(run.series.size(), [&unit, &run, purge, choice](JsonStream& item, uint64_t index) {
    const auto id = static_cast<uint32_t>(index);
    const Series& series = run.series[id];
    if (series.size() > 0 && IsChosen(choice, id)) WriteSeries(unit, run, series, purge, item);
    return true;
  });
  out.Raw("},").Later(1, [&unit, &run, purge](JsonStream& item, uint64_t /*index*/) {
    return WriteGraphAndTraces(unit, run, purge, item);
  });
  out.Raw("}");
}

}  // namespace loupe
