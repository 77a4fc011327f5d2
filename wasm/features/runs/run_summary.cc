#include "features/runs/run_summary.h"

#include "features/summaries/mesh.h"
#include "model/series/kept_points.h"

namespace loupe {

RunSummary SummaryOf(const Run& run, const std::vector<std::string>& metric_names) {
  RunSummary summary{run.start_time, run.source_writer, run.has_graph(), run.run_metadata.size()};
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0) continue;
    const TagMetadata metadata = series.metadata.value_or(TagMetadata{});
    const TagMeaning meaning = metadata.is_scalar() ? MeaningOf(series.tag()) : TagMeaning{};
    const PointCounts counts = CountsOf(series);
    summary.tags.push_back(
        {id, series.tag(), id < metric_names.size() ? metric_names[id] : series.tag(),
         metadata.plugin, metadata.display_name, metadata.description, metadata.is_scalar(),
         counts.all, counts.superseded, meaning.goal, meaning.is_result, HoldsVertices(series)});
  }
  return summary;
}

}  // namespace loupe
