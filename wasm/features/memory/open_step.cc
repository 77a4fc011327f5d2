#include "features/memory/open_step.h"

#include <algorithm>
#include <utility>

#include "features/memory/traced_peak.h"
#include "features/runs/series_lookup.h"
#include "model/series/kept_points.h"

namespace loupe {
namespace {

std::optional<Problem> ReadFunction(const Scope& scope, OpenStep& open) {
  const Series& series = SeriesOf(scope, open.source.series);
  const std::optional<uint32_t> point = LastPointOf(series);
  if (!point) return BadRequest("That tag has no graph.");
  ASSIGN_OR_RETURN(TracedFunction function, scope.run().ReadFunction(series, *point));
  open.graph = std::move(function.graph);
  open.graph_name = std::move(function.name);
  return std::nullopt;
}

std::optional<Problem> ReadTrace(const Scope& scope, OpenStep& open) {
  const SeriesTable& traces = scope.run().run_metadata;
  const Series& series = traces[Scope::Checked(open.source.series, traces.size(), "trace")];
  const std::optional<uint32_t> point = LastPointOf(series);
  if (!point) return BadRequest("That trace was replaced by a restart.");
  ASSIGN_OR_RETURN(const RecordedStep trace, scope.run().ReadStep(*series.Stored(*point)));
  open.step = TracedStep(trace, *open.graph);
  return std::nullopt;
}

std::optional<Problem> Read(const Scope& scope, OpenStep& open) {
  if (open.source.origin == StepOrigin::kFunction) return ReadFunction(scope, open);
  ASSIGN_OR_RETURN(const SharedGraph graph, MainGraphOf(scope));
  open.graph = graph;
  return open.source.origin == StepOrigin::kTrace ? ReadTrace(scope, open) : std::nullopt;
}

}  // namespace

Result<const OpenStep*> StepOf(const Scope& scope, const StepSource& source) {
  if (source.batch < 1 || source.batch > kMaxBatch) {
    return BadRequest("The batch size must be from 1 to " + std::to_string(kMaxBatch) + ".");
  }
  std::optional<OpenStep>& kept = scope.Cached<OpenStep>();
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
    open.footprints = FootprintsOf(open.step, estimate.variables);
  } else {
    const StepPlan plan = PlanStep(*open.graph);
    open.footprints = FootprintsOf(open.step, VariablesOf(plan, Infer(plan.graph, std::nullopt)));
  }
  open.usage = UsageOf(open.step);
  open.timeline = std::make_unique<const StepTimeline>(open.step);
  return &kept.emplace(std::move(open));
}

}  // namespace loupe
