#include "features/scalars/curve.h"

#include <algorithm>
#include <cmath>

#include "rpc/json.h"

namespace loupe {
namespace {

constexpr size_t kMostSupersededStrokes = 64;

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
// Of a line with superseded points, every row must be looked at.
CurveStats StatsOf(const ScalarLine& line, const Track& track, const std::vector<uint32_t>& edges,
                   std::vector<uint32_t> rows) {
  CurveStats stats{edges.back() - edges.front()};
  if (!line.superseded.empty()) {
    rows.clear();
    for (uint32_t row = edges.front(); row < edges.back(); ++row) {
      if (!std::ranges::binary_search(line.superseded, track.point(row))) rows.push_back(row);
    }
    stats.count = rows.size();
  }
  if (stats.count == 0) return stats;
  const bool is_whole = edges.front() == 0 && edges.back() == line.points.size();
  stats.last = is_whole && line.last
                   ? track.series().number(*line.last)
                   : track.value(line.superseded.empty() ? edges.back() - 1 : rows.back());
  for (const uint32_t row : rows) {
    const double number = track.value(row);
    if (std::isfinite(number)) {
      stats.min = std::min(number, stats.min.value_or(number));
      stats.max = std::max(number, stats.max.value_or(number));
    } else {
      std::optional<double>& first =
          std::isnan(number) ? stats.first_nan_step : stats.first_inf_step;
      if (!first || (line.order == LineOrder::kSteps && StepAt(track, row) < *first)) {
        first = StepAt(track, row);
      }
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

// Each is at the first point that the tag has in an attempt that went back.
Float64Array Restarts(const Run& run, const TrackRequest& request, const Curve& curve) {
  Float64Array restarts;
  const Series& series = run.series[request.series];
  const std::vector<JudgedStretch> course = series.Course();
  if (std::ranges::none_of(course, &JudgedStretch::is_restarted)) return restarts;
  Interval range{INFINITY, -INFINITY};
  for (const CurveLine& line : curve.lines) {
    if (line.stroke.x.empty()) continue;
    if (line.order != LineOrder::kSteps && request.x_axis == XAxis::kStep) return restarts;
    range = {std::min(range.from, line.stroke.x.front()), std::max(range.to, line.stroke.x.back())};
  }
  range = request.range.value_or(range);
  const XMapping x_of(run, request);
  for (size_t i = 1; i < course.size(); ++i) {
    if (!course[i].is_restarted || course[i].attempt == course[i - 1].attempt) continue;
    const double x = x_of(course[i].begin);
    if (x >= range.from && x <= range.to) restarts.push_back(x);
  }
  std::sort(restarts.begin(), restarts.end());
  const double per_pixel = (range.to - range.from) / std::max(request.pixels, 1U);
  const auto share_pixel = [per_pixel](double a, double b) { return b - a <= per_pixel; };
  restarts.erase(std::unique(restarts.begin(), restarts.end(), share_pixel), restarts.end());
  return restarts;
}

std::vector<Stroke> SupersededStrokes(const Run& run, const CurveRequest& request) {
  const std::vector<ScalarLine> lines = SupersededLinesOf(run.series[request.track.series]);
  std::vector<Stroke> strokes;
  for (size_t i = lines.size() - std::min(lines.size(), kMostSupersededStrokes); i < lines.size();
       ++i) {
    const Track track(run, request.track, lines[i].points, lines[i].order);
    const std::vector<uint32_t> edges = track.PixelEdges(request.track);
    strokes.push_back(StrokeOf(track, edges, MinMaxIndex(track).RowsFor(edges, request.is_log)));
  }
  return strokes;
}

}  // namespace

CurveSource::CurveSource(const Run& run, const TrackRequest& request) : run_(run) {
  for (ScalarLine& line :
       LinesOf(run.series[request.series], request.purge, AlongOf(request.x_axis))) {
    lines_.emplace_back(run, request, std::move(line));
  }
}

Curve CurveSource::Draw(const CurveRequest& request) const {
  Curve curve;
  for (const auto& [line, track, min_max] : lines_) {
    const std::vector<uint32_t> edges = track.PixelEdges(request.track);
    const std::vector<uint32_t> rows = min_max.RowsFor(edges, request.is_log);
    CurveLine& drawn = curve.lines.emplace_back(CurveLine{
        line.name, line.order, StrokeOf(track, edges, rows), StatsOf(line, track, edges, rows)});
    drawn.without_x = line.points.size() - track.size();
    if (request.with_typical) {
      drawn.typical = TypicalValues(track, edges.front(), edges.back(), request.is_log);
    }
  }
  curve.restarts = Restarts(run_, request.track, curve);
  if (request.with_superseded && request.track.purge &&
      AlongOf(request.track.x_axis) == Along::kSteps) {
    curve.superseded = SupersededStrokes(run_, request);
  }
  return curve;
}

std::vector<PointsAround> CurveSource::Around(double x) const {
  std::vector<PointsAround> all;
  for (const IndexedLine& indexed : lines_) {
    const Track& track = indexed.track;
    const auto at = [&](uint32_t row) {
      return ChartedPoint{track.x(row), StepAt(track, row), track.value(row), track.smoothed(row),
                          std::ranges::binary_search(indexed.line.superseded, track.point(row))};
    };
    PointsAround& around = all.emplace_back(PointsAround{indexed.line.name});
    const uint32_t end =
        PartitionPoint(0, track.size(), [&](uint32_t row) { return track.x(row) <= x; });
    if (end > 0) around.before = at(end - 1);
    if (end > 0 && track.x(end - 1) == x) {
      around.after = around.before;
    } else if (end < track.size()) {
      around.after = at(end);
    }
  }
  return all;
}

std::optional<LineCursor> CurveSource::AppendRows(std::optional<Interval> range, LineCursor from,
                                                  Bytes cells, std::string& out) const {
  constexpr size_t kPieceBytes = 1 << 20;
  const auto append = [&out](double number) {
    std::isfinite(number) ? AppendDouble(out, number) : void(out += SpellNonFinite(number));
    out += ',';
  };
  for (LineCursor at = from; at.line < lines_.size(); at = {at.line + 1, 0}) {
    const auto& [line, track, min_max] = lines_[at.line];
    for (; at.row < track.size(); ++at.row) {
      if (range && (track.x(at.row) < range->from || track.x(at.row) > range->to)) continue;
      if (out.size() >= kPieceBytes) return at;
      const uint32_t point = track.point(at.row);
      out.append(cells).append(line.name).append(",").append(
          std::to_string(track.series().step(point))) += ',';
      const double time = track.series().wall_time(point);
      std::isnan(time) ? void(out += ',') : append(time);
      for (const double number : {track.x(at.row), track.value(at.row), track.smoothed(at.row)})
        append(number);
      out += std::ranges::binary_search(line.superseded, point) ? "true\n" : "false\n";
    }
  }
  return std::nullopt;
}

}  // namespace loupe
