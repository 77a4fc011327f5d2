#include "features/findings/first_layer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/sort.h"
#include "base/text.h"
#include "features/findings/phrases.h"
#include "io/file.h"
#include "model/series/kept_points.h"

namespace loupe {
namespace {

constexpr uint32_t kMostLayers = 2000;
constexpr uint32_t kHistogramsLookedAt = 5;
constexpr double kGrowth = 3;

struct Growth {
  Clue clue;
  double factor = 0;
};

// Nullopt for what is no histogram, or an empty one.
std::optional<double> MagnitudeOf(const Tensor& buckets) {
  const Shape& shape = buckets.shape();
  if (!buckets.info().is_real() || shape.size() != 2 || shape[1] != 3 || shape[0] == 0)
    return std::nullopt;
  const double low = buckets.Number(0);
  const double high = buckets.Number(buckets.size() - 2);
  return std::isnan(low) ? low : std::max(std::abs(high), std::abs(low));
}

// Sets `is_pending` if a read is.
std::optional<Growth> GrowthOf(const TrainingPart& part, uint32_t id, double step,
                               bool& is_pending) {
  const Series& series = part.run->series[id];
  const ShownPoints shown(series, /*purge=*/true, ShownPoints::Of::kAnything);
  const auto step_at = [&](uint32_t row) { return static_cast<double>(series.step(shown[row])); };
  const uint32_t end =
      PartitionPoint(0, shown.size(), [&](uint32_t row) { return step_at(row) <= step; });
  std::optional<std::pair<double, double>> base;  // A step and its magnitude.
  std::optional<Growth> growth;
  // Weights that begin near zero grow manifold in a healthy run, so its first third is left out.
  for (uint32_t row = std::max(end - std::min(end, kHistogramsLookedAt), end / 3); row < end;
       ++row) {
    const Result<Tensor> buckets = ReadPoint(*part.run, series, shown[row]);
    is_pending |= !buckets && IsPending(buckets.problem());
    const std::optional<double> size = buckets ? MagnitudeOf(*buckets) : std::nullopt;
    if (!size || growth) continue;
    if (!base) {
      if (*size > 0 && std::isfinite(*size)) base = {step_at(row), *size};
    } else if (!(*size < kGrowth * base->second)) {
      const std::string text = "its largest magnitude goes from " + Rounded(base->second) + " at " +
                               StepPhrase(base->first) + " to " + Rounded(*size) + " at " +
                               StepPhrase(step_at(row)) + ".";
      growth = {
          {text, {part.name, series.tag(), part.metric_names[id], "", step_at(row), step_at(row)}},
          std::isnan(*size) ? INFINITY : *size / base->second};
    }
  }
  return growth;
}

}  // namespace

Result<std::optional<Clue>> FirstLayerToMove(const Training& training, double step) {
  std::vector<Growth> grown;
  uint32_t layers = 0;
  bool is_pending = false;
  for (const TrainingPart& part : training.parts) {
    for (uint32_t id = 0; id < part.run->series.size(); ++id) {
      const std::optional<TagMetadata>& metadata = part.run->series[id].metadata;
      if (!metadata || metadata->plugin != "histograms") continue;
      if (++layers > kMostLayers) return std::optional<Clue>();
      if (std::optional<Growth> growth = GrowthOf(part, id, step, is_pending))
        grown.push_back(*std::move(growth));
    }
  }
  if (is_pending) return Pending();
  if (grown.empty()) return std::optional<Clue>();
  Sort(grown, {}, [](const Growth& g) { return std::pair(g.clue.spot.step, -g.factor); });
  Clue clue = grown[0].clue;
  const auto as_early = std::ranges::count_if(
      grown, [&](const Growth& g) { return g.clue.spot.step == clue.spot.step; });
  // Layers that all turn NaN between two histograms do not tell which was first.
  if (as_early > 1 && std::isinf(grown[1].factor)) return std::optional<Clue>();
  const std::string rank = layers == 1 ? "grows"
                           : as_early == 1
                               ? "grows first of " + WithCommas(layers)
                               : "grows most of the " + WithCommas(as_early) + " that grow first";
  clue.text = "The histogram of " + clue.spot.metric + " " + rank + ": " + clue.text;
  return std::optional(std::move(clue));
}

}  // namespace loupe
