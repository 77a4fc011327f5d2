#include "features/scalars/track.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/sort.h"

namespace loupe {

XMapping::XMapping(const Run& run, const TrackRequest& request)
    : series_(run.series[request.series]), axis_(request.x_axis) {
  if (axis_ == XAxis::kRelative && series_.size() > 0) {
    // A writer may backdate its values to before the first event of its own file.
    origin_ = std::fmin(run.start_time.value_or(NAN), series_.wall_time(0));
  }
  if (axis_ == XAxis::kTag && request.x_series) {
    x_series_ = &run.series[*request.x_series];
    x_points_.emplace(*x_series_, request.purge, ShownPoints::Of::kNumbers);
    for (uint32_t i = 0; i < x_points_->size(); ++i) {
      if (std::isfinite(x_series_->wall_time((*x_points_)[i])))
        x_points_by_time_.push_back((*x_points_)[i]);
    }
    Sort(x_points_by_time_, {}, [this](uint32_t point) { return x_series_->wall_time(point); });
    if (SharesSteps(request)) x_points_by_time_.clear();
  }
}

uint32_t XMapping::WrittenBefore(double time) const {
  return PartitionPoint(0, x_points_by_time_.size(), [&](uint32_t i) {
    return x_series_->wall_time(x_points_by_time_[i]) < time;
  });
}

// Two tags that share a counter are at about the same step at any one time. An evaluation may be
// written late, so only a step that is off by half, or by double, tells of another counter.
bool XMapping::SharesSteps(const TrackRequest& request) const {
  const std::optional<uint32_t> last = LastOf(series_, request.purge);
  const size_t count = x_points_by_time_.size();
  if (!last || count < 2 || !std::isfinite(series_.wall_time(*last))) return true;
  const auto x_time = [this](size_t i) { return x_series_->wall_time(x_points_by_time_[i]); };
  if (x_time(0) == x_time(count - 1)) return true;
  const auto is_unordered = [](const ScalarLine& line) { return line.order != LineOrder::kSteps; };
  if (std::ranges::any_of(LinesOf(*x_series_, request.purge), is_unordered)) return false;
  const auto x_step = [this](size_t i) {
    return static_cast<double>(x_series_->step(x_points_by_time_[i]));
  };
  const uint32_t before = WrittenBefore(series_.wall_time(*last));
  const auto step = static_cast<double>(series_.step(*last));
  const bool lags = before > 1 && step < x_step(before - 2) / 2;
  const double top = x_step(std::min<size_t>(before + 1, count - 1));
  const bool lived_to_see = before + 1 < count || x_time(count - 1) - x_time(count - 2) >=
                                                      series_.wall_time(*last) - x_time(count - 1);
  return !lags && !(lived_to_see && step > 2 * (top + 1));
}

double XMapping::operator()(uint32_t point) const {
  const int64_t step = series_.step(point);
  if (axis_ == XAxis::kStep) return static_cast<double>(step);
  if (axis_ != XAxis::kTag) return series_.wall_time(point) - origin_;
  if (!x_points_) return NAN;
  if (!x_points_by_time_.empty()) {
    const double time = series_.wall_time(point);
    const auto distance = [&](size_t i) {
      return std::abs(x_series_->wall_time(x_points_by_time_[i]) - time);
    };
    size_t nearest = std::min<size_t>(WrittenBefore(time), x_points_by_time_.size() - 1);
    if (nearest > 0 && distance(nearest - 1) < distance(nearest)) --nearest;
    return std::isfinite(time) ? x_series_->number(x_points_by_time_[nearest]) : NAN;
  }
  const ShownPoints& points = *x_points_;
  const uint32_t count = PartitionPoint(
      0, points.size(), [&](uint32_t i) { return x_series_->step(points[i]) <= step; });
  return count == 0 ? NAN : x_series_->number(points[count - 1]);
}

Track::Track(const Run& run, const TrackRequest& request, const ShownPoints& shown, LineOrder order)
    : series_(run.series[request.series]), size_(shown.size()) {
  if (!shown.are_all()) {
    points_.resize(size_);
    for (uint32_t row = 0; row < size_; ++row) points_[row] = shown[row];
  }
  weight_ = std::min(request.smoothing, 1.0);
  if (request.x_axis != XAxis::kStep) {
    OrderBy(XMapping(run, request));
  } else if (order != LineOrder::kSteps) {
    xs_.resize(size_);
    std::iota(xs_.begin(), xs_.end(), 0.0);
  }
}

// The exponential moving average divided by its total weight, so that it is not pulled towards
// zero at the start. Written as a step towards each value, it leaves a constant exactly constant.
// A value that is not finite passes through, and spoils nothing after it.
[[gnu::noinline]] void Track::Smooth(uint32_t chunk) const {
  constexpr double kSafeToAdd = 1e300;
  const double weight = weight_;
  auto [average, total_weight] = averages_[chunk];
  double share = total_weight > 0 ? 1 / total_weight : 1;
  double* smoothed = smoothed_rows_.data();
  const std::span<const double> numbers = ValueChunk(chunk);
  size_t row = 0;
  // The total soon stops growing. From then on two rows go at once, which halves the chain of
  // operations that must wait for each other.
  if (total_weight * weight + 1 == total_weight) {
    const double kept = 1 - share;
    for (; row + 1 < numbers.size(); row += 2) {
      const double first = numbers[row];
      const double second = numbers[row + 1];
      if (first == average || !(std::abs(first) + std::abs(second) < kSafeToAdd)) break;
      smoothed[row] = average * kept + first * share;
      average = average * (kept * kept) + (first * (share * kept) + second * share);
      smoothed[row + 1] = average;
    }
  }
  for (; row < numbers.size(); ++row) {
    double number = numbers[row];
    if (std::isfinite(number)) {
      if (const double next = total_weight * weight + 1; next != total_weight) {
        total_weight = next;
        share = 1 / total_weight;
      }
      average += number * share - average * share;
      number = average;
    }
    smoothed[row] = number;
  }
  smoothed_chunk_ = chunk;
  if (chunk + 1 == averages_.size()) averages_.push_back({average, total_weight});
}

std::span<const double> Track::SmoothedChunk(uint32_t chunk) const {
  if (!smoothed_.empty()) return {&smoothed_[size_t{chunk} * kChunkRows], RowsIn(chunk)};
  while (averages_.size() <= chunk) Smooth(averages_.size() - 1);
  if (chunk != smoothed_chunk_) Smooth(chunk);
  return {smoothed_rows_.data(), RowsIn(chunk)};
}

[[gnu::noinline]] std::span<const double> Track::ValueChunk(uint32_t chunk) const {
  const std::span values(value_rows_.data(), RowsIn(chunk));
  uint32_t row = chunk * kChunkRows;
  if (points_.empty()) {
    series_.numbers().Read(row, values);
  } else {
    for (double& number : values) number = value(row++);
  }
  return values;
}

void Track::OrderBy(const XMapping& x_of) {
  std::vector<std::pair<double, uint32_t>> rows;
  rows.reserve(size_);
  for (uint32_t row = 0; row < size_; ++row) {
    if (const double x = x_of(point(row)); std::isfinite(x)) rows.emplace_back(x, row);
  }
  if (!std::is_sorted(rows.begin(), rows.end())) std::sort(rows.begin(), rows.end());
  std::vector<uint32_t> points;
  std::vector<double> by_step(is_smoothed() ? size_ : 0);
  for (uint32_t row = 0; row < by_step.size(); ++row) by_step[row] = smoothed(row);
  std::vector<double> reordered;
  for (const auto& [x, row] : rows) {
    xs_.push_back(x);
    points.push_back(point(row));
    if (is_smoothed()) reordered.push_back(by_step[row]);
  }
  size_ = static_cast<uint32_t>(rows.size());
  points_ = std::move(points);
  smoothed_ = std::move(reordered);
}

std::vector<uint32_t> Track::PixelEdges(const TrackRequest& request) const {
  constexpr uint32_t kMostPixels = 16384;
  if (size_ == 0) return {0};
  const Interval range = request.range.value_or(Interval{x(0), x(size_ - 1)});
  const uint32_t pixels = std::clamp<uint32_t>(request.pixels, 1, kMostPixels);
  const double per_pixel = range.to / pixels - range.from / pixels;
  std::vector<uint32_t> edges = {
      PartitionPoint(0, size_, [&](auto row) { return x(row) < range.from; })};
  const uint32_t end =
      PartitionPoint(edges[0], size_, [&](auto row) { return x(row) <= range.to; });
  const uint32_t positive =
      request.is_log_x ? PartitionPoint(edges[0], end, [&](auto row) { return x(row) <= 0; }) : end;
  if (positive < end && positive > edges[0]) edges.push_back(positive);
  const auto edge_of = [&](uint32_t pixel) {
    if (positive == end) return range.from + pixel * per_pixel;
    return x(positive) * std::pow(range.to / x(positive), static_cast<double>(pixel) / pixels);
  };
  for (uint32_t pixel = 1; edges.back() < end; ++pixel) {
    const double edge = pixel < pixels ? edge_of(pixel) : INFINITY;
    if (x(edges.back()) >= edge) continue;
    edges.push_back(PartitionPoint(edges.back(), end, [&](auto row) { return x(row) < edge; }));
  }
  return edges;
}

}  // namespace loupe
