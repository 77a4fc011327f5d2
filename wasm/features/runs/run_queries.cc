// A run as a whole: its tags, their totals, and how many of their points are shown.
#include "features/runs/series_lookup.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

struct TagSummary {
  uint32_t series = 0;
  std::string tag;
  std::string plugin;
  std::string display_name;
  std::string description;
  bool is_scalar = false;
  uint32_t points = 0;       // Purged ones included.
  std::optional<Goal> goal;  // These two as in TagMeaning.
  bool is_result = false;
  LOUPE_FIELDS(TagSummary, series, tag, plugin, display_name, description, is_scalar, points, goal,
               is_result)
};

struct RunSummary {
  std::optional<double> start_time;
  std::optional<std::string> source_writer;
  bool has_graph = false;
  uint32_t traced_steps = 0;
  std::vector<TagSummary> tags;
  LOUPE_FIELDS(RunSummary, start_time, source_writer, has_graph, traced_steps, tags)
};

Result<RunSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  const Run& run = scope.run();
  RunSummary summary{run.start_time, run.source_writer, run.has_graph(), run.run_metadata.size()};
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0) continue;
    const TagMetadata metadata = series.metadata.value_or(TagMetadata{});
    const TagMeaning meaning = metadata.is_scalar() ? MeaningOf(series.tag()) : TagMeaning{};
    summary.tags.push_back({id, series.tag(), metadata.plugin, metadata.display_name,
                            metadata.description, metadata.is_scalar(), series.size(), meaning.goal,
                            meaning.is_result});
  }
  return summary;
}

struct TotalsRequest {
  uint32_t series = 0;
  bool purge = true;
  LOUPE_FIELDS(TotalsRequest, series, purge)
};

Result<SeriesTotals> Totals(const Scope& scope, const TotalsRequest& request) {
  return TotalsOf(SeriesOf(scope, request.series), request.purge);
}

struct PluginSample {
  std::string plugin;
  uint32_t size = 0;
  LOUPE_FIELDS(PluginSample, plugin, size)
};

struct SampleRequest {
  std::vector<PluginSample> samples;
  LOUPE_FIELDS(SampleRequest, samples)
};

// Holds for all later views and exports of the run, and for tags that have yet to be read.
Result<Nothing> SetSampleSizes(const Scope& scope, const SampleRequest& request) {
  SampleSizes& sizes = scope.run().series.sample_sizes();
  scope.unit().ClearCache();
  sizes.clear();
  for (const auto& [plugin, size] : request.samples) sizes[plugin] = size;
  return Nothing{};
}

const QueryGroup kRunQueries([](QueryTable& table) {
  table.Add("run.summary", Summarise, kForPages);
  table.Add("run.totals", Totals);
  table.Add("run.sample", SetSampleSizes);
});

}  // namespace
}  // namespace loupe
