#include "api/query.h"
#include "events/band.h"
#include "events/chart_layout.h"
#include "events/curve.h"

namespace loupe {
namespace {

struct TagSummary {
  uint32_t series = 0;
  std::string tag;
  std::string plugin;
  std::string display_name;
  std::string description;
  bool is_scalar = false;
  uint32_t points = 0;  // Purged ones included.
  LOUPE_FIELDS(TagSummary, series, tag, plugin, display_name, description, is_scalar, points)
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
  RunSummary summary{run.start_time, run.source_writer, run.graph || run.meta_graph,
                     run.run_metadata.size()};
  for (uint32_t id = 0; id < run.series.size(); ++id) {
    const Series& series = run.series[id];
    if (series.size() == 0) continue;
    const TagMetadata metadata = series.metadata.value_or(TagMetadata{});
    summary.tags.push_back({id, series.tag(), metadata.plugin, metadata.display_name,
                            metadata.description, metadata.is_scalar(), series.size()});
  }
  return summary;
}

struct TotalsRequest {
  uint32_t series = 0;
  bool purge = true;
  LOUPE_FIELDS(TotalsRequest, series, purge)
};

Result<SeriesTotals> Totals(const Scope& scope, const TotalsRequest& request) {
  return TotalsOf(scope.series(request.series), request.purge);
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
  scope.unit().Kept<CurveSource>().reset();
  sizes.clear();
  for (const auto& [plugin, size] : request.samples) sizes[plugin] = size;
  return Nothing{};
}

const Run& RunOf(const Scope& scope, const TrackRequest& request) {
  scope.series(request.series);
  if (request.x_series) scope.series(*request.x_series);
  return scope.run();
}

Result<Curve> CurveOf(const Scope& scope, const CurveRequest& request) {
  constexpr uint32_t kPointsWorthKeeping = 250'000;
  const Run& run = RunOf(scope, request.track);
  if (scope.series(request.track.series).size() < kPointsWorthKeeping) {
    return CurveSource(run, request.track).Draw(request);
  }
  std::optional<CurveSource>& kept = scope.unit().Kept<CurveSource>();
  if (!kept || !kept->Serves(request.track)) kept.emplace(run, request.track);
  return kept->Draw(request);
}

Result<Profile> ProfileQuery(const Scope& scope, const TrackRequest& request) {
  return ProfileOf(RunOf(scope, request), request);
}

Result<Band> BandQuery(const Scope& /*scope*/, const BandRequest& request) {
  return CombineProfiles(request);
}

struct LayoutRequest {
  uint32_t series = 0;
  LOUPE_FIELDS(LayoutRequest, series)
};

Result<std::vector<LayoutCategory>> ChartLayout(const Scope& scope, const LayoutRequest& request) {
  return ReadChartLayout(scope.run(), scope.series(request.series));
}

const QueryGroup kQueries([](QueryTable& table) {
  table.Add("run.summary", Summarise);
  table.Add("run.totals", Totals);
  table.Add("run.sample", SetSampleSizes);
  table.Add("run.curve", CurveOf);
  table.Add("run.profile", ProfileQuery);
  table.Add("run.chart_layout", ChartLayout);
  table.Add("band", BandQuery);
});

}  // namespace
}  // namespace loupe
