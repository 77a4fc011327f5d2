#include "features/hparams/metric_stats.h"

#include <cmath>

#include "model/series/kept_points.h"
#include "model/series/lines.h"

namespace loupe {

MetricStats StatsOf(const Series& series, bool purge) {
  const ShownPoints shown(series, purge, ShownPoints::Of::kNumbers);
  const bool has_placeholders = series.tag() == "hp_metric";
  const auto is_placeholder = [&](uint32_t point) {
    return has_placeholders && series.number(point) == -1 && series.step(point) == 0;
  };
  uint32_t last = kNone;
  uint32_t min = kNone;
  uint32_t max = kNone;
  for (uint32_t i = 0; i < shown.size(); ++i) {
    const uint32_t point = shown[i];
    const double value = series.number(point);
    if (is_placeholder(point)) continue;
    last = point;
    if (!std::isfinite(value)) continue;
    if (min == kNone || value < series.number(min)) min = point;
    if (max == kNone || value > series.number(max)) max = point;
  }
  const std::optional<uint32_t> latest = LastOf(series, purge);
  if (latest && !is_placeholder(*latest)) last = *latest;
  const auto at = [&series](uint32_t point) -> std::optional<MetricPoint> {
    if (point == kNone) return std::nullopt;
    return MetricPoint{series.number(point), std::to_string(series.step(point))};
  };
  return {at(last), at(min), at(max)};
}

}  // namespace loupe
