// The graphs in event files: a GraphDef or a MetaGraphDef, Keras models, and traced functions.
#include <utility>

#include "formats/keras/model_graph.h"
#include "formats/tfevents/event_run.h"
#include "io/wire.h"
#include "model/graph/flat_graph.h"
#include "model/graph/shapes.h"
#include "model/series/kept_points.h"
#include "proto/event.pb.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

constexpr std::string_view kOptimised = "/optimised";

std::string_view PluginOf(const Series& series) {
  return series.metadata && LastPointOf(series) ? series.metadata->plugin : std::string_view();
}

bool IsKeras(const Series& series) { return PluginOf(series) == "graph_keras_model"; }
bool IsTraced(const Series& series) { return PluginOf(series).starts_with("graph_run_metadata"); }

Problem WithinLast(const Run& run, const Series& series, const Problem& problem) {
  const StoredValue* stored = series.Stored(*LastPointOf(series));
  return stored == nullptr ? problem : run.files.Within(stored->place, problem);
}

Result<Tensor> ReadLastText(const Run& run, const Series& series) {
  Result<Tensor> tensor = ReadPoint(run, series, *LastPointOf(series));
  if (!tensor || (tensor->dtype() == DType::kString && tensor->size() == 1)) return tensor;
  return WithinLast(run, series,
                    {.code = "bad_model", .message = "a graph that is not one string"});
}

Result<pb::RunMetadata> ReadTraced(const Run& run, const Series& series) {
  ASSIGN_OR_RETURN(const Tensor text, ReadLastText(run, series));
  pb::RunMetadata traced;
  if (Parse(text.Element(0), traced)) return traced;
  return WithinLast(run, series,
                    {.code = "bad_model", .message = "function graphs that do not decode"});
}

// A tag that cannot be read is listed all the same, and says why when it is chosen.
void ListTraced(const std::string& tag, const Result<pb::RunMetadata>& traced,
                std::vector<GraphSource>& sources) {
  const int count = traced ? traced->function_graphs_size() : 1;
  for (int i = 0; i < count; ++i) {
    const std::string name = tag + "/" + std::to_string(i);
    const std::string label = count == 1 ? tag : tag + ", function " + std::to_string(i + 1);
    sources.push_back({name, label});
    if (traced && !traced->function_graphs(i).post_optimization_graph().node().empty()) {
      sources.push_back({name + std::string(kOptimised), label + " (optimised)"});
    }
  }
}

Result<graph::TypedGraph> ReadFunctionGraph(const Run& run, Bytes name) {
  const bool is_optimised = name.ends_with(kOptimised);
  if (is_optimised) name.remove_suffix(kOptimised.size());
  const size_t slash = name.rfind('/');
  ASSIGN_OR_RETURN(pb::RunMetadata traced,
                   ReadTraced(run, run.series[run.series.Find(name.substr(0, slash))]));
  const int position = std::stoi(std::string(name.substr(slash + 1)));
  if (position >= traced.function_graphs_size()) return BadRequest("There is no such function.");
  auto& function = *traced.mutable_function_graphs(position);
  CopyArgumentShapes(function.post_optimization_graph(),
                     *function.mutable_pre_optimization_graph());
  const auto graph = std::make_shared<const pb::Graph>(
      std::move(is_optimised ? *function.mutable_post_optimization_graph()
                             : *function.mutable_pre_optimization_graph()));
  return graph::TypedGraph{graph, InferShapes(*graph)};
}

}  // namespace

Result<std::vector<GraphSource>> EventRun::List() const {
  std::vector<GraphSource> sources;
  for (uint32_t id = 0; id < series.size(); ++id) {
    const std::string& tag = series[id].tag();
    if (!IsKeras(series[id])) continue;
    sources.push_back({tag == kOwnGraph ? tag + "/keras" : tag,
                       tag == "keras" ? "Keras model" : tag + " (Keras model)"});
  }
  if (has_graph()) sources.push_back({std::string(kOwnGraph), "Op graph"});
  bool is_pending = false;
  for (uint32_t id = 0; id < series.size(); ++id) {
    if (!IsTraced(series[id])) continue;
    const Result<pb::RunMetadata> traced = ReadTraced(*this, series[id]);
    is_pending |= !traced && IsPending(traced.problem());
    ListTraced(series[id].tag(), traced, sources);
  }
  if (is_pending) return Pending();
  return sources;
}

Result<pb::Graph> EventRun::ReadOwn() const {
  if (graph) {
    ASSIGN_OR_RETURN(const pb::Event event, files.ReadMessage<pb::Event>(*graph));
    pb::Graph own;
    if (!Parse(event.graph_def(), own)) return files.Undecodable(*graph);
    return own;
  }
  if (!meta_graph) return pb::Graph();
  ASSIGN_OR_RETURN(const std::string stored, ReadMetaGraph());
  pb::MetaGraph meta;
  if (!Parse(stored, meta)) return files.Undecodable(*meta_graph);
  return std::move(*meta.mutable_graph_def());
}

Result<graph::TypedGraph> EventRun::ReadOther(const std::string& name) const {
  const uint32_t id = series.Find(name == "ops/keras" ? kOwnGraph : Bytes(name));
  if (id == kNone || !IsKeras(series[id])) return ReadFunctionGraph(*this, name);
  ASSIGN_OR_RETURN(const Tensor text, ReadLastText(*this, series[id]));
  Result<graph::TypedGraph> model = graph::ReadKerasModel(text.Element(0));
  if (!model) return WithinLast(*this, series[id], model.problem());
  return model;
}

// Every eager op that ran while tracing has a graph of its own. The step is the largest.
Result<TracedFunction> EventRun::ReadFunction(const Series& traced, uint32_t point) const {
  ASSIGN_OR_RETURN(const Tensor tensor, ReadPoint(*this, traced, point));
  pb::RunMetadata functions;
  if (tensor.dtype() != DType::kString || tensor.size() != 1 ||
      !Parse(tensor.Element(0), functions)) {
    return WrongForm(tensor, "the graphs that tf.summary.trace_export writes");
  }
  pb::Graph largest;
  std::string name;
  size_t most_nodes = 0;
  for (int i = 0; i < functions.function_graphs_size(); ++i) {
    pb::RunMetadata::FunctionGraphs& graphs = *functions.mutable_function_graphs(i);
    const size_t nodes = Flatten(graphs.pre_optimization_graph()).nodes.size();
    if (nodes <= most_nodes) continue;
    most_nodes = nodes;
    largest = std::move(*graphs.mutable_pre_optimization_graph());
    CopyArgumentShapes(graphs.post_optimization_graph(), largest);
    name = traced.tag() + "/" + std::to_string(i);
  }
  return TracedFunction{std::make_shared<const pb::Graph>(std::move(largest)), name};
}

}  // namespace loupe
