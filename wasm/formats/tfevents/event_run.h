// A run whose large values stay in its event files, and are decoded again when they are asked for.
#pragma once

#include "model/graph/graph_set.h"
#include "model/series/run.h"

namespace loupe {

// RunReader fills it. Its graphs are the op graph, Keras models and traced functions.
class EventRun final : public Run, public GraphSet {
 public:
  using Run::Run;

  const GraphSet* graphs() const override { return this; }
  Result<Tensor> ReadTensor(const StoredValue& value) const override;
  Result<RecordedStep> ReadStep(const StoredValue& value) const override;
  Result<TracedFunction> ReadFunction(const Series& traced, uint32_t point) const override;
  Result<std::string> ReadMetaGraph() const override;
  Result<std::vector<LayoutCategory>> ReadChartLayout(const Series& layouts) const override;
  MeshTag MeshTagOf(const Series& logged) const override;
  RunHparams ReadHparams(const SeriesTable& tags) const override;

  Result<std::vector<GraphSource>> List() const override;
  Result<pb::Graph> ReadOwn() const override;
  Result<graph::TypedGraph> ReadOther(const std::string& name) const override;
};

}  // namespace loupe
