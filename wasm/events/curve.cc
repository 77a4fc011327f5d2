#include "events/curve.h"

#include <algorithm>
#include <cmath>

#include "base/envelope.h"
#include "events/attempts.h"

namespace loupe {
namespace {

constexpr uint32_t kMostPixels = 16384;

Float64Array RestartsIn(const Series& series, StepRange range, double steps_per_pixel) {
  Float64Array restarts;
  for (uint32_t point = 1; point < series.size(); ++point) {
    const auto step = static_cast<double>(series.step(point));
    if (series.step(point) < series.step(point - 1) && step >= range.from && step <= range.to) {
      restarts.push_back(step);
    }
  }
  std::sort(restarts.begin(), restarts.end());
  const auto share_pixel = [=](double a, double b) { return b - a <= steps_per_pixel; };
  restarts.erase(std::unique(restarts.begin(), restarts.end(), share_pixel), restarts.end());
  return restarts;
}

// The envelope holds every extreme and each first non-finite value, so it gives exact figures.
void Summarise(double step, double number, Curve& curve) {
  if (std::isfinite(number)) {
    curve.min = std::min(number, curve.min.value_or(number));
    curve.max = std::max(number, curve.max.value_or(number));
    return;
  }
  std::optional<double>& first = std::isnan(number) ? curve.first_nan_step : curve.first_inf_step;
  first = first.value_or(step);
}

// `point_at` maps [0, count) to points in order of step.
template <typename PointAt>
Curve Reduce(const Series& series, const CurveRequest& request, uint32_t count, PointAt point_at) {
  Curve curve;
  if (count == 0) return curve;
  const auto step_at = [&](uint32_t i) { return static_cast<double>(series.step(point_at(i))); };
  const auto number_at = [&](uint32_t i) { return series.number(point_at(i)); };
  const StepRange range = request.range.value_or(StepRange{step_at(0), step_at(count - 1)});
  const uint32_t pixels = std::clamp<uint32_t>(request.pixels, 1, kMostPixels);
  const double steps_per_pixel = (range.to - range.from) / pixels;
  const uint32_t begin = PartitionPoint(0, count, [&](auto i) { return step_at(i) < range.from; });
  const uint32_t end = PartitionPoint(begin, count, [&](auto i) { return step_at(i) <= range.to; });

  std::vector<uint32_t> kept;
  if (begin > 0) kept.push_back(begin - 1);
  for (uint32_t pixel = 1, at = begin; at < end; ++pixel) {
    const double edge = pixel < pixels ? range.from + pixel * steps_per_pixel : INFINITY;
    const uint32_t next = PartitionPoint(at, end, [&](auto i) { return step_at(i) < edge; });
    KeepEnvelope(at, next, number_at, kept);
    at = next;
  }
  if (end < count) kept.push_back(end);

  for (const uint32_t i : kept) {
    curve.steps.push_back(step_at(i));
    curve.values.push_back(number_at(i));
    curve.wall_times.push_back(series.wall_time(point_at(i)));
    if (i >= begin && i < end) Summarise(step_at(i), number_at(i), curve);
  }
  if (!series.is_plain()) curve.restarts = RestartsIn(series, range, steps_per_pixel);
  curve.count = end - begin;
  if (end > begin) curve.last = number_at(end - 1);
  return curve;
}

}  // namespace

Curve DrawCurve(const Series& series, const CurveRequest& request) {
  const ShownPoints points(series, request.purge, ShownPoints::Of::kNumbers);
  return Reduce(series, request, points.size(), [&points](auto i) { return points[i]; });
}

}  // namespace loupe
