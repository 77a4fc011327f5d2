// What the Scalars view draws.
#include <memory>
#include <tuple>

#include "base/csv_cell.h"
#include "features/runs/series_lookup.h"
#include "features/scalars/band.h"
#include "features/scalars/curve.h"
#include "features/scalars/heat_map.h"
#include "model/series/chart_layout.h"
#include "workspace/scope.h"

namespace loupe {
namespace {

// The run and the request by which to draw. For a formula they are of a run that holds its result.
struct Charted {
  std::unique_ptr<Run> derived;
  const Run* run = nullptr;
  TrackRequest track;
};

Result<Charted> ChartedOf(const Scope& scope, const TrackRequest& request) {
  Charted charted{nullptr,
                  &scope.run(),
                  {request.series, request.purge, request.x_axis, request.x_series,
                   request.smoothing, request.range, request.pixels, request.is_log_x}};
  const Series* x = request.x_series ? &SeriesOf(scope, *request.x_series) : nullptr;
  if (request.formula.empty()) {
    SeriesOf(scope, request.series);
    return charted;
  }
  charted.derived = std::make_unique<Run>(scope.run().family);
  charted.derived->start_time = scope.run().start_time;
  SeriesTable& table = charted.derived->series;
  charted.track.series = table.Intern("derived");
  ASSIGN_OR_RETURN(table[charted.track.series],
                   Derive(scope.training(), request.formula, request.baseline, request.purge));
  if (x != nullptr) {
    const uint32_t id = table.Intern("x");
    table[id] = x->View(x->metadata, x->Course());
    charted.track.x_series = id;
  }
  charted.run = charted.derived.get();
  return charted;
}

struct PreparedCurve {
  PreparedCurve(Charted parts, TrackRequest request)
      : charted(std::move(parts)), source(*charted.run, charted.track), asked(std::move(request)) {}

  Charted charted;
  CurveSource source;
  TrackRequest asked;
};

bool HaveOneSource(const TrackRequest& a, const TrackRequest& b) {
  const auto key = [](const TrackRequest& r) {
    return std::tie(r.series, r.purge, r.x_axis, r.x_series, r.smoothing, r.formula);
  };
  return key(a) == key(b) && a.baseline.empty() && b.baseline.empty();
}

// A long curve is kept for the next query, which is often a zoom or a read-out.
Result<std::shared_ptr<PreparedCurve>> Prepare(const Scope& scope, const TrackRequest& request) {
  constexpr uint32_t kPointsWorthKeeping = 250'000;
  auto& kept = scope.Cached<std::shared_ptr<PreparedCurve>>();
  if (kept && HaveOneSource((*kept)->asked, request)) return *kept;
  ASSIGN_OR_RETURN(Charted charted, ChartedOf(scope, request));
  const bool is_long = charted.run->series[charted.track.series].size() >= kPointsWorthKeeping;
  if (is_long) kept.reset();
  auto prepared = std::make_shared<PreparedCurve>(std::move(charted), request);
  if (is_long) kept = prepared;
  return prepared;
}

Result<Curve> CurveOf(const Scope& scope, const CurveRequest& request) {
  ASSIGN_OR_RETURN(const auto prepared, Prepare(scope, request.track));
  CurveRequest own{prepared->charted.track, request.is_log, request.with_superseded,
                   request.with_typical};
  own.track.range = request.track.range;
  own.track.pixels = request.track.pixels;
  own.track.is_log_x = request.track.is_log_x;
  return prepared->source.Draw(own);
}

struct ReadOutRequest {
  TrackRequest track;
  double x = 0;
  LOUPE_FIELDS(ReadOutRequest, track, x)
};

Result<std::vector<PointsAround>> ReadOut(const Scope& scope, const ReadOutRequest& request) {
  ASSIGN_OR_RETURN(const auto prepared, Prepare(scope, request.track));
  return prepared->source.Around(request.x);
}

struct CurveRowsRequest {
  TrackRequest track;
  std::vector<std::string> cells;  // Such as the run's name and the tag, to begin each row.
  LineCursor from;
  LOUPE_FIELDS(CurveRowsRequest, track, cells, from)
};

// After `cells`, the columns are line,step,wall_time,x,value,smoothed,superseded.
struct CurveRows {
  Uint8Array text;
  std::optional<LineCursor> next;
  LOUPE_FIELDS(CurveRows, text, next)
};

Result<CurveRows> RowsOfCurve(const Scope& scope, const CurveRowsRequest& request) {
  ASSIGN_OR_RETURN(const auto prepared, Prepare(scope, request.track));
  std::string cells;
  for (const std::string& cell : request.cells) cells.append(CsvCell(cell)) += ',';
  CurveRows rows;
  rows.next =
      prepared->source.AppendRows(request.track.range, request.from, cells, rows.text.bytes);
  return rows;
}

Result<Profile> ProfileQuery(const Scope& scope, const TrackRequest& request) {
  ASSIGN_OR_RETURN(const Charted charted, ChartedOf(scope, request));
  return ProfileOf(*charted.run, charted.track);
}

struct SpreadRequest {
  std::vector<double> values;  // Those that are not finite are left out.
  BandCentre centre = BandCentre::kMean;
  BandWidth width = BandWidth::kRange;
  LOUPE_FIELDS(SpreadRequest, values, centre, width)
};

Result<Spread> SpreadQuery(const Scope& /*scope*/, const SpreadRequest& request) {
  std::vector<double> values = request.values;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return SpreadOf(values, request.centre, request.width);
}

Result<Band> BandQuery(const Scope& /*scope*/, const BandRequest& request) {
  return CombineProfiles(request);
}

struct TagHeatMapRequest {
  std::vector<uint32_t> series;
  TagHeatMapView view;
  LOUPE_FIELDS(TagHeatMapRequest, series, view)
};

Result<TagHeatMap> HeatMapQuery(const Scope& scope, const TagHeatMapRequest& request) {
  std::vector<const Series*> series;
  series.reserve(request.series.size());
  for (const uint32_t id : request.series) series.push_back(&SeriesOf(scope, id));
  return TagHeatMapOf(series, request.view);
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
  table.Add("run.heat_map", HeatMapQuery, kForPages);
  table.Add("run.chart_layout", ChartLayout, kForPages);
  table.Add("run.at", ReadOut, kForPages);
  table.Add("run.curve_csv", RowsOfCurve, kForPages);
  table.Add("spread", SpreadQuery, kForPages);
  table.Add("band", BandQuery, kForPages);
});

}  // namespace
}  // namespace loupe
