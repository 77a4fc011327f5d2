// A run as a whole: its tags, their totals, and how many of their points are shown.
#include "features/runs/run_summary.h"
#include "features/runs/series_lookup.h"

namespace loupe {
namespace {

Result<RunSummary> Summarise(const Scope& scope, const Nothing& /*arguments*/) {
  return SummaryOf(scope.run());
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
