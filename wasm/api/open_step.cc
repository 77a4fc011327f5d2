#include "api/open_step.h"

#include <algorithm>
#include <utility>

#include "graph/shape_arguments.h"
#include "io/wire.h"
#include "memory/traced_peak.h"
#include "proto/run_metadata.pb.h"

namespace loupe {
namespace {

// Every eager op that ran while tracing has a graph of its own. The step is the largest.
std::optional<Problem> ReadFunction(const Scope& scope, OpenStep& open) {
  const Series& series = scope.series(open.source.series);
  const std::optional<uint32_t> point = LastPointOf(series);
  if (!point) return BadRequest("That tag has no graph.");
  const Result<Tensor> tensor = ReadPoint(scope.run(), series, *point);
  if (!tensor) return tensor.problem();
  pb::RunMetadata traced;
  if (tensor->dtype() != DType::kString || tensor->size() != 1 ||
      !Parse(tensor->Element(0), traced)) {
    return WrongForm(*tensor, "the graphs that tf.summary.trace_export writes");
  }
  pb::Graph graph;
  size_t most_nodes = 0;
  for (int i = 0; i < traced.function_graphs_size(); ++i) {
    pb::RunMetadata::FunctionGraphs& graphs = *traced.mutable_function_graphs(i);
    const size_t nodes = Flatten(graphs.pre_optimization_graph()).nodes.size();
    if (nodes <= most_nodes) continue;
    most_nodes = nodes;
    graph = std::move(*graphs.mutable_pre_optimization_graph());
    CopyArgumentShapes(graphs.post_optimization_graph(), graph);
    open.graph_name = series.tag() + "/" + std::to_string(i);
  }
  open.graph = std::make_shared<const pb::Graph>(std::move(graph));
  return std::nullopt;
}

std::optional<Problem> ReadTrace(const Scope& scope, OpenStep& open) {
  const SeriesTable& traces = scope.run().run_metadata;
  const Series& series = traces[Scope::Checked(open.source.series, traces.size(), "trace")];
  const std::optional<uint32_t> point = LastPointOf(series);
  if (!point) return BadRequest("That trace was replaced by a restart.");
  const Result<pb::RunMetadata> trace = ReadRunMetadata(scope.run(), *series.Stored(*point));
  if (!trace) return trace.problem();
  open.step = TracedStep(*trace, *open.graph);
  return std::nullopt;
}

std::optional<Problem> Read(const Scope& scope, OpenStep& open) {
  if (open.source.origin == StepOrigin::kFunction) return ReadFunction(scope, open);
  const Result<SharedGraph> graph = MainGraphOf(scope);
  if (!graph) return graph.problem();
  open.graph = *graph;
  return open.source.origin == StepOrigin::kTrace ? ReadTrace(scope, open) : std::nullopt;
}

}  // namespace

std::optional<uint32_t> LastPointOf(const Series& series) {
  for (uint32_t point = series.size(); point-- > 0;) {
    if (!series.IsPurged(point)) return point;
  }
  return std::nullopt;
}

Result<const OpenStep*> StepOf(const Scope& scope, const StepSource& source) {
  if (source.batch < 1 || source.batch > kMaxBatch) {
    return BadRequest("The batch size must be from 1 to " + std::to_string(kMaxBatch) + ".");
  }
  std::optional<OpenStep>& kept = scope.unit().Kept<OpenStep>();
  if (kept && kept->source == source) return &*kept;

  OpenStep open{source};
  if (kept && kept->plan && kept->source.origin == source.origin &&
      kept->source.series == source.series) {
    open = {source, kept->graph, kept->graph_name, kept->plan};
  }
  kept.reset();
  if (!open.plan) {
    if (std::optional<Problem> problem = Read(scope, open)) return *std::move(problem);
  }
  if (source.origin != StepOrigin::kTrace) {
    if (!open.plan) open.plan = std::make_shared<const StepPlan>(PlanStep(*open.graph));
    Estimate estimate = EstimateStep(*open.plan, source.batch);
    open.step = std::move(estimate.step);
    open.notes = std::move(estimate.notes);
  }
  open.usage = UsageOf(open.step);
  open.lanes = LanesOf(open.step);
  return &kept.emplace(std::move(open));
}

}  // namespace loupe
