// What the Scalars view draws.
#include "features/runs/series_lookup.h"
#include "features/scalars/band.h"
#include "features/scalars/curve.h"
#include "model/series/chart_layout.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

const Run& RunOf(const Scope& scope, const TrackRequest& request) {
  SeriesOf(scope, request.series);
  if (request.x_series) SeriesOf(scope, *request.x_series);
  return scope.run();
}

Result<Curve> CurveOf(const Scope& scope, const CurveRequest& request) {
  constexpr uint32_t kPointsWorthKeeping = 250'000;
  const Run& run = RunOf(scope, request.track);
  if (SeriesOf(scope, request.track.series).size() < kPointsWorthKeeping) {
    return CurveSource(run, request.track).Draw(request);
  }
  std::optional<CurveSource>& kept = scope.Cached<CurveSource>();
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
  return scope.run().ReadChartLayout(SeriesOf(scope, request.series));
}

const QueryGroup kCurveQueries([](QueryTable& table) {
  table.Add("run.curve", CurveOf, kForPages);
  table.Add("run.profile", ProfileQuery, kForPages);
  table.Add("run.chart_layout", ChartLayout, kForPages);
  table.Add("band", BandQuery, kForPages);
});

}  // namespace
}  // namespace loupe
