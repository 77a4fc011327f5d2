// A run as a whole: its tags, their totals, and how many of their points are shown.
#include "features/runs/run_summary.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

Result<RunSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  return SummaryOf(scope.run());
}

struct TotalsRequest {
  bool purge = true;
  LOUPE_FIELDS(TotalsRequest, purge)
};

struct TagTotals {
  std::string tag;
  std::string plugin;
  bool is_scalar = false;
  SeriesTotals totals;
  LOUPE_FIELDS(TagTotals, tag, plugin, is_scalar, totals)
};

// Of a log's tags that have points.
Result<std::vector<TagTotals>> Totals(const Scope& scope, const TotalsRequest& request) {
  const SeriesTable& table = scope.run().series;
  std::vector<TagTotals> tags;
  for (uint32_t id = 0; id < table.size(); ++id) {
    const Series& series = table[id];
    if (series.size() == 0) continue;
    tags.push_back({series.tag(), series.metadata ? series.metadata->plugin : "",
                    series.is_scalar(), TotalsOf(series, request.purge)});
  }
  return tags;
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
  SampleSizes& sizes = scope.run().family->sample_sizes;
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
