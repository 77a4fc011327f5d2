#include "features/hparams/metric_stats.h"

#include <algorithm>
#include <cmath>

#include "model/series/kept_points.h"
#include "model/series/lines.h"
#include "model/series/tag_meaning.h"

namespace loupe {
namespace {

// Lightning reserves a column with a value at step 0, which it writes before the hyperparameters.
std::optional<double> PlaceholderOf(const Run& run, uint32_t id) {
  const Series& series = run.series[id];
  if (series.tag() == "hp_metric") return -1;
  if (series.size() == 0 || series.step(0) != 0 || !series.IsNumber(0)) return std::nullopt;
  const double first = series.number(0);
  if (first != 0 && first != -1) return std::nullopt;
  const uint32_t experiment = run.series.Find("_hparams_/experiment");
  const bool is_declared = experiment != kNone && id < experiment &&
                           std::ranges::count(run.ReadHparams(run.series).declared_metrics,
                                              series.tag(), &HparamDeclaration::name) > 0;
  // A text log has no declarations, but no loss begins at 0 and then learns.
  const bool is_loss_before_training =
      MeaningOf(series.tag()).is_loss && series.size() > 1 && series.number(1) > 0;
  return is_declared || is_loss_before_training ? std::optional(first) : std::nullopt;
}

// How many of the shown points come before a loss drops to exactly 0 and stays there.
uint32_t LivingRows(const Series& series, const ShownPoints& shown) {
  uint32_t rows = shown.size();
  while (rows > 0 && series.number(shown[rows - 1]) == 0) --rows;
  if (rows == shown.size() || !MeaningOf(series.tag()).is_loss) return shown.size();
  const bool has_converged = rows > 0 && std::abs(series.number(shown[rows - 1])) <
                                             std::abs(series.number(shown[0])) / 200;
  return has_converged || shown.size() == 1 ? shown.size() : rows;
}

// A loss that never comes near 0 otherwise does not reach it: the trainer has logged 0 for NaN.
bool AreZerosFalse(const Series& series, const ShownPoints& shown) {
  double first = 0;
  double nearest = INFINITY;
  bool has_zero = false;
  for (uint32_t row = 0; row < shown.size(); ++row) {
    const double size = std::abs(series.number(shown[row]));
    has_zero |= size == 0;
    if (size == 0 || !std::isfinite(size)) continue;
    if (first == 0) first = size;
    nearest = std::min(nearest, size);
  }
  return has_zero && first > 0 && nearest > first / 200 && MeaningOf(series.tag()).is_loss;
}

}  // namespace

MetricStats StatsOf(const Run& run, uint32_t id, bool purge) {
  const Series& series = run.series[id];
  const std::vector<ScalarLine> lines = LinesOf(series, purge);
  const ShownPoints shown =
      lines.size() == 1 ? lines[0].points : ShownPoints(series, purge, ShownPoints::Of::kNumbers);
  const std::optional<double> placeholder = PlaceholderOf(run, id);
  const bool are_zeros_false = AreZerosFalse(series, shown);
  const auto is_placeholder = [&](uint32_t point) {
    const double value = series.number(point);
    return (series.step(point) == 0 && value == placeholder) || (are_zeros_false && value == 0);
  };
  const uint32_t rows = LivingRows(series, shown);
  MetricStats stats{.is_dead = rows < shown.size()};
  const uint32_t tail_from = rows - std::min(rows, std::max(rows / 10, 3U));
  double tail_sum = 0;
  uint32_t last = kNone;
  uint32_t min = kNone;
  uint32_t max = kNone;
  for (uint32_t i = 0; i < rows; ++i) {
    const uint32_t point = shown[i];
    const double value = series.number(point);
    if (is_placeholder(point)) continue;
    last = point;
    if (i >= tail_from) {
      tail_sum += value;
      ++stats.tail_points;
    }
    if (!std::isfinite(value)) continue;
    if (min == kNone || value < series.number(min)) min = point;
    if (max == kNone || value > series.number(max)) max = point;
  }
  const std::optional<uint32_t> latest = stats.is_dead ? std::nullopt : LastOf(series, purge);
  if (latest && !is_placeholder(*latest)) last = *latest;
  const auto at = [&series](uint32_t point) -> std::optional<MetricPoint> {
    if (point == kNone) return std::nullopt;
    return MetricPoint{series.number(point), std::to_string(series.step(point))};
  };
  stats.last = at(last);
  stats.min = at(min);
  stats.max = at(max);
  if (stats.last && stats.tail_points > 0)
    stats.tail = {tail_sum / stats.tail_points, stats.last->step};
  return stats;
}

}  // namespace loupe
