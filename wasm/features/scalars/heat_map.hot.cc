#include "features/scalars/heat_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "model/series/kept_points.h"

namespace loupe {
namespace {

constexpr uint32_t kMostCellsASide = 1024;
constexpr double kFullGrowth = 16;

// NaN if there is no value to go by.
double StartOf(const Series& series, const ShownPoints& points) {
  std::array<double, 5> sizes{};
  size_t count = 0;
  for (uint32_t i = 0; i < points.size() && count < sizes.size(); ++i) {
    const double size = std::abs(series.number(points[i]));
    if (!std::isfinite(size) || size == 0) continue;
    size_t place = count++;
    for (; place > 0 && sizes[place - 1] > size; --place) sizes[place] = sizes[place - 1];
    sizes[place] = size;
  }
  return count == 0 ? NAN : sizes[(count - 1) / 2];
}

// Offers the points of one series to the cells of its row. `ranks` are of what those hold.
void FillRow(const Series& series, const ShownPoints& points, uint32_t member, double unit,
             size_t first_cell, std::vector<double>& ranks, TagHeatMap& map) {
  const double width = map.steps.to - map.steps.from;
  const auto column_of = [&](uint32_t i) {
    const double along = static_cast<double>(series.step(points[i])) - map.steps.from;
    return width > 0 ? static_cast<uint32_t>(std::lround(along / width * (map.columns - 1))) : 0;
  };
  for (uint32_t i = 0, column = column_of(0), next = 0; i < points.size(); ++i, column = next) {
    next = i + 1 < points.size() ? column_of(i + 1) : column;
    const double value = series.number(points[i]);
    const auto step = static_cast<double>(series.step(points[i]));
    const double rank = std::isfinite(value) ? std::min(std::abs(value) / unit, 1e308) : INFINITY;
    for (size_t cell = first_cell + column; cell < first_cell + std::max(next, column + 1);
         ++cell) {
      if (rank < ranks[cell] || (rank == ranks[cell] && step >= map.point_steps[cell])) continue;
      ranks[cell] = rank;
      map.members[cell] = member;
      map.point_steps[cell] = step;
      map.values[cell] = value;
    }
  }
}

void Colour(HeatScale scale, TagHeatMap& map) {
  const auto has_place = [scale](double value) {
    return std::isfinite(value) && (scale != HeatScale::kLog || value > 0);
  };
  for (const double value : map.values) {
    if (!has_place(value)) continue;
    const Interval known = map.range.value_or(Interval{value, value});
    map.range = {std::min(known.from, value), std::max(known.to, value)};
  }
  if (!map.range) return;
  if (scale == HeatScale::kGrowth) map.range = {1 / kFullGrowth, kFullGrowth};
  // Halves, so that no difference overflows.
  const auto place_of = [scale](double value) {
    return scale == HeatScale::kValue ? value / 2 : std::log(value);
  };
  const double low = place_of(map.range->from);
  const double high = place_of(map.range->to);
  for (size_t cell = 0; cell < map.values.size(); ++cell) {
    const double value = map.values[cell];
    if (!has_place(value)) continue;
    if (scale != HeatScale::kGrowth) {
      map.heats[cell] = high > low ? (place_of(value) - low) / (high - low) : 0.5;
      continue;
    }
    const double start = map.starts[static_cast<size_t>(map.members[cell])];
    map.heats[cell] =
        std::isnan(start) ? 0 : std::clamp(std::log(std::abs(value) / start) / high, -1.0, 1.0);
  }
}

}  // namespace

TagHeatMap TagHeatMapOf(std::span<const Series* const> series, const TagHeatMapView& view) {
  TagHeatMap map;
  std::vector<ShownPoints> shown;
  uint32_t most_points = 0;
  for (const Series* one : series) {
    const ShownPoints& points = shown.emplace_back(*one, view.purge, ShownPoints::Of::kNumbers);
    map.starts.push_back(StartOf(*one, points));
    if (points.size() == 0) continue;
    const Interval own{static_cast<double>(one->step(points[0])),
                       static_cast<double>(one->step(points[points.size() - 1]))};
    if (most_points == 0) map.steps = own;
    map.steps = {std::min(map.steps.from, own.from), std::max(map.steps.to, own.to)};
    most_points = std::max(most_points, points.size());
  }
  if (most_points == 0) return map;
  map.rows = std::min<uint32_t>(std::clamp(view.most_rows, 1U, kMostCellsASide), series.size());
  map.columns = std::min(std::clamp(view.most_columns, 1U, kMostCellsASide), most_points);
  const size_t cells = size_t{map.rows} * map.columns;
  map.members.assign(cells, -1);
  for (Float64Array* numbers : {&map.point_steps, &map.values, &map.heats})
    numbers->assign(cells, NAN);
  std::vector<double> ranks(cells, -1);
  for (uint32_t member = 0; member < series.size(); ++member) {
    if (shown[member].size() == 0) continue;
    const size_t row = uint64_t{member} * map.rows / series.size();
    const double start = map.starts[member];
    const double unit = view.scale == HeatScale::kGrowth && !std::isnan(start) ? start : 1;
    FillRow(*series[member], shown[member], member, unit, row * map.columns, ranks, map);
  }
  Colour(view.scale, map);
  return map;
}

}  // namespace loupe
