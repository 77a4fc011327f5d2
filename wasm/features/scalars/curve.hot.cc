#include "features/scalars/curve.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace loupe {
namespace {

constexpr size_t kMostReplacedStrokes = 64;

double StepAt(const Track& track, uint32_t row) {
  return static_cast<double>(track.series().step(track.point(row)));
}

Stroke StrokeOf(const Track& track, const std::vector<uint32_t>& edges,
                const std::vector<uint32_t>& rows) {
  Stroke stroke;
  const auto add = [&](uint32_t row) {
    stroke.x.push_back(track.x(row));
    stroke.values.push_back(track.value(row));
    stroke.steps.push_back(StepAt(track, row));
    if (track.is_smoothed()) stroke.smoothed.push_back(track.smoothed(row));
  };
  if (edges.front() > 0) add(edges.front() - 1);
  std::for_each(rows.begin(), rows.end(), add);
  if (edges.back() < track.size()) add(edges.back());
  return stroke;
}

// The envelope holds every extreme and each first non-finite value, so it gives exact statistics.
CurveStats StatsOf(const Track& track, const std::vector<uint32_t>& edges,
                   const std::vector<uint32_t>& rows) {
  CurveStats stats{edges.back() - edges.front()};
  if (stats.count > 0) stats.last = track.value(edges.back() - 1);
  for (const uint32_t row : rows) {
    const double number = track.value(row);
    if (std::isfinite(number)) {
      stats.min = std::min(number, stats.min.value_or(number));
      stats.max = std::max(number, stats.max.value_or(number));
    } else {
      std::optional<double>& first =
          std::isnan(number) ? stats.first_nan_step : stats.first_inf_step;
      first = std::min(StepAt(track, row), first.value_or(INFINITY));
    }
  }
  return stats;
}

std::optional<Interval> TypicalValues(const Track& track, uint32_t begin, uint32_t end,
                                      bool is_log) {
  std::vector<double> values;
  for (uint32_t row = begin; row < end; ++row) {
    const double value = track.value(row);
    if (std::isfinite(value) && (!is_log || value > 0)) values.push_back(value);
  }
  if (values.empty()) return std::nullopt;
  // Even a short series leaves out its two extremes, or clipping would do nothing for it.
  const auto count = static_cast<std::ptrdiff_t>(values.size());
  const std::ptrdiff_t outside = count < 5 ? 0 : std::max<std::ptrdiff_t>(count / 20, 1);
  std::nth_element(values.begin(), values.begin() + outside, values.end());
  const double low = values[outside];
  std::nth_element(values.begin(), values.end() - 1 - outside, values.end());
  return Interval{low, values[count - 1 - outside]};
}

Float64Array Restarts(const Run& run, const TrackRequest& request, const Stroke& stroke) {
  Float64Array restarts;
  const Series& series = run.series[request.series];
  if (series.is_plain() || stroke.x.empty()) return restarts;
  const Interval range = request.range.value_or(Interval{stroke.x.front(), stroke.x.back()});
  const XMapping x_of(run, request);
  for (uint32_t point = 1; point < series.size(); ++point) {
    const bool follows_purge =
        series.step(point) == series.step(point - 1) && series.IsPurged(point - 1);
    if (series.step(point) >= series.step(point - 1) && !follows_purge) continue;
    if (const double x = x_of(point); x >= range.from && x <= range.to) restarts.push_back(x);
  }
  std::sort(restarts.begin(), restarts.end());
  const double per_pixel = (range.to - range.from) / std::max(request.pixels, 1U);
  const auto share_pixel = [per_pixel](double a, double b) { return b - a <= per_pixel; };
  restarts.erase(std::unique(restarts.begin(), restarts.end(), share_pixel), restarts.end());
  return restarts;
}

std::vector<Stroke> ReplacedStrokes(const Run& run, const CurveRequest& request,
                                    const ShownPoints& shown) {
  const Series& series = run.series[request.track.series];
  std::vector<Stroke> strokes;
  if (series.is_plain()) return strokes;
  const std::vector<uint32_t>& replaced = shown.replaced();
  const auto is_hidden = [&](uint32_t point) {
    return std::binary_search(replaced.begin(), replaced.end(), point) ||
           (request.track.purge && series.IsPurged(point) && series.IsNumber(point));
  };
  for (uint32_t end = series.size(); end > 0 && strokes.size() < kMostReplacedStrokes;) {
    if (!is_hidden(--end)) continue;
    std::vector<uint32_t> points = {end};
    while (end > 0 && is_hidden(end - 1) && series.step(end - 1) <= series.step(end))
      points.push_back(--end);
    std::reverse(points.begin(), points.end());
    const Track track(run, request.track, std::move(points));
    const std::vector<uint32_t> edges = track.PixelEdges(request.track);
    strokes.push_back(StrokeOf(track, edges, MinMaxIndex(track).RowsFor(edges, request.is_log)));
  }
  return strokes;
}

}  // namespace

CurveSource::CurveSource(const Run& run, const TrackRequest& request)
    : run_(run),
      request_(request),
      shown_(run.series[request.series], request.purge, ShownPoints::Of::kNumbers),
      track_(run, request, shown_),
      min_max_(track_) {}

bool CurveSource::Serves(const TrackRequest& request) const {
  const auto key = [](const TrackRequest& r) {
    return std::tie(r.series, r.purge, r.x_axis, r.x_series, r.smoothing);
  };
  return key(request) == key(request_);
}

Curve CurveSource::Draw(const CurveRequest& request) const {
  const std::vector<uint32_t> edges = track_.PixelEdges(request.track);
  const std::vector<uint32_t> rows = min_max_.RowsFor(edges, request.is_log);
  Curve curve{StrokeOf(track_, edges, rows), StatsOf(track_, edges, rows)};
  curve.restarts = Restarts(run_, request.track, curve.stroke);
  curve.without_x = shown_.size() - track_.size();
  if (request.with_replaced) curve.replaced = ReplacedStrokes(run_, request, shown_);
  if (request.with_typical)
    curve.typical = TypicalValues(track_, edges.front(), edges.back(), request.is_log);
  return curve;
}

}  // namespace loupe
