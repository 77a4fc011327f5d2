#include "api/graph_sources.h"

#include <utility>

#include "api/dump_graph.h"
#include "api/main_graph.h"
#include "graph/keras.h"
#include "graph/shape_arguments.h"
#include "io/wire.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

constexpr std::string_view kOptimised = "/optimised";

std::string_view PluginOf(const Series& series) {
  return series.metadata && series.size() > 0 ? series.metadata->plugin : std::string_view();
}

bool IsKeras(const Series& series) { return PluginOf(series) == "graph_keras_model"; }
bool IsTraced(const Series& series) { return PluginOf(series).starts_with("graph_run_metadata"); }

Problem WithinLast(const Run& run, const Series& series, const Problem& problem) {
  const StoredValue* stored = series.Stored(series.size() - 1);
  return stored == nullptr ? problem : run.files.Within(stored->place, problem);
}

Result<Tensor> ReadLastText(const Run& run, const Series& series) {
  Result<Tensor> tensor = ReadPoint(run, series, series.size() - 1);
  if (!tensor || (tensor->dtype() == DType::kString && tensor->size() == 1)) return tensor;
  return WithinLast(run, series,
                    {.code = "bad_model", .message = "a graph that is not one string"});
}

Result<pb::RunMetadata> ReadTraced(const Run& run, const Series& series) {
  const Result<Tensor> text = ReadLastText(run, series);
  if (!text) return text.problem();
  pb::RunMetadata traced;
  if (Parse(text->Element(0), traced)) return traced;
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
  Result<pb::RunMetadata> traced =
      ReadTraced(run, run.series[run.series.Find(name.substr(0, slash))]);
  if (!traced) return traced.problem();
  const int position = std::stoi(std::string(name.substr(slash + 1)));
  if (position >= traced->function_graphs_size()) return BadRequest("There is no such function.");
  auto& function = *traced->mutable_function_graphs(position);
  CopyArgumentShapes(function.post_optimization_graph(),
                     *function.mutable_pre_optimization_graph());
  const auto graph = std::make_shared<const pb::Graph>(
      std::move(is_optimised ? *function.mutable_post_optimization_graph()
                             : *function.mutable_pre_optimization_graph()));
  return graph::TypedGraph{graph, InferShapes(*graph)};
}

}  // namespace

Result<std::vector<GraphSource>> ListGraphs(const Scope& scope) {
  const Unit& unit = scope.unit();
  if (unit.dump() != nullptr) return ListDumpGraphs(*unit.dump());
  const GraphSource own{std::string(kOwnGraph), "Op graph"};
  if (unit.plan().kind == UnitKind::kModel) return std::vector{own};

  const Run& run = scope.run();
  std::vector<GraphSource> sources;
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const std::string& tag = run.series[id].tag();
    if (!IsKeras(run.series[id])) continue;
    sources.push_back({tag == kOwnGraph ? tag + "/keras" : tag,
                       tag == "keras" ? "Keras model" : tag + " (Keras model)"});
  }
  if (run.graph || run.meta_graph) sources.push_back(own);
  bool is_pending = false;
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    if (!IsTraced(run.series[id])) continue;
    const Result<pb::RunMetadata> traced = ReadTraced(run, run.series[id]);
    is_pending |= !traced && IsPending(traced.problem());
    ListTraced(run.series[id].tag(), traced, sources);
  }
  if (is_pending) return Pending();
  return sources;
}

Result<graph::TypedGraph> ReadNamedGraph(const Scope& scope, const std::string& name) {
  if (name == kOwnGraph) {
    const Result<SharedGraph> graph = MainGraphOf(scope);
    if (!graph) return graph.problem();
    return graph::TypedGraph{*graph, InferShapes(**graph)};
  }
  const Run& run = scope.run();
  const uint32_t id = run.series.Find(name == "ops/keras" ? kOwnGraph : Bytes(name));
  if (id == kNone || !IsKeras(run.series[id])) return ReadFunctionGraph(run, name);
  const Result<Tensor> text = ReadLastText(run, run.series[id]);
  if (!text) return text.problem();
  Result<graph::TypedGraph> model = graph::ReadKerasModel(text->Element(0));
  if (!model) return WithinLast(run, run.series[id], model.problem());
  return model;
}

}  // namespace loupe
