#include "features/runs/run_summary.h"

#include <algorithm>
#include <cmath>

#include "model/series/kept_points.h"
#include "model/series/lines.h"

namespace loupe {

namespace {

int64_t LastStepOf(const Series& series) { return series.step(series.size() - 1); }

// Null if there is no scalar. Keras repeats its validation on a faster counter of its own.
const Series* FastestOf(const Run& run) {
  const Series* fastest = nullptr;
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (!series.is_scalar() || series.size() < 2 || series.tag().ends_with("_vs_iterations"))
      continue;
    if (fastest == nullptr || LastStepOf(series) > LastStepOf(*fastest)) fastest = &series;
  }
  return fastest;
}

Counter CounterOf(const Series& series, const Series* fastest) {
  if (!series.is_plain()) {
    const auto is_unordered = [](const ScalarLine& line) {
      return line.order != LineOrder::kSteps;
    };
    if (std::ranges::any_of(LinesOf(series, /*purge=*/true), is_unordered))
      return Counter::kPositions;
  }
  if (fastest == nullptr || series.size() < 2 || LastStepOf(series) >= LastStepOf(*fastest) / 2)
    return Counter::kSteps;
  // A tag that merely stopped early kept pace while it lasted. Without a clock, epochs are told by
  // following each other one by one.
  const double time = series.wall_time(series.size() - 1);
  if (std::isnan(time) || std::isnan(fastest->wall_time(0))) {
    const bool is_one_by_one =
        LastStepOf(series) > 0 && LastStepOf(series) - 1 == series.step(series.size() - 2);
    const bool leaps = fastest->size() < LastStepOf(*fastest) / 2;
    return is_one_by_one && leaps ? Counter::kSlower : Counter::kSteps;
  }
  const uint32_t then = PartitionPoint(
      0, fastest->size(), [&](uint32_t point) { return fastest->wall_time(point) < time; });
  return then > 0 && LastStepOf(series) < fastest->step(then - 1) / 2 ? Counter::kSlower
                                                                      : Counter::kSteps;
}

}  // namespace

RunSummary SummaryOf(const Run& run, const std::vector<std::string>& metric_names) {
  RunSummary summary{run.start_time, run.source_writer, run.has_graph(), run.run_metadata.size()};
  const Series* fastest = FastestOf(run);
  summary.tags.reserve(run.series.size());
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0) continue;
    static const TagMetadata kNoMetadata;
    const TagMetadata& metadata = series.metadata ? *series.metadata : kNoMetadata;
    const std::string& metric = id < metric_names.size() ? metric_names[id] : series.tag();
    const TagMeaning meaning = metadata.is_scalar() ? MeaningOf(metric) : TagMeaning{};
    const PointCounts counts = CountsOf(series);
    summary.tags.push_back({id, series.tag(), metric, metadata.plugin, metadata.display_name,
                            metadata.description, metadata.is_scalar(), counts.all,
                            counts.superseded, meaning.goal, meaning.is_result,
                            meaning.is_validation, meaning.section, meaning.merit,
                            metadata.is_scalar() ? CounterOf(series, fastest) : Counter::kSteps,
                            metadata.is_scalar() ? PairOf(series.tag()) : "",
                            run.MeshTagOf(series).part == MeshPart::kVertices});
  }
  return summary;
}

}  // namespace loupe
