#include "features/summaries/histogram_chart.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "model/series/kept_points.h"

namespace loupe {
namespace {

using State = Distribution::State;

constexpr uint32_t kMostSlices = 4096;
constexpr uint32_t kMostBins = 1024;
constexpr double kFaultMarks = 1000;
constexpr size_t kPercentiles = kPercentileShares.size();

struct Logged {
  double step;
  const Distribution* distribution;
};

// 0 at the start of a span and 1 at its end. Halving keeps the differences finite.
double PlaceIn(const Interval& span, double value) {
  const double width = span.to / 2 - span.from / 2;
  return width > 0 ? (value / 2 - span.from / 2) / width : 0;
}

void Mark(HistogramFaults& faults, double step, const Interval& steps) {
  ++faults.count;
  if (faults.steps.empty() || step - faults.steps.back() > (steps.to - steps.from) / kFaultMarks) {
    faults.steps.push_back(step);
  }
}

Interval OccupiedBy(std::span<const Logged> sound) {
  Interval span{sound[0].distribution->percentiles[0], sound[0].distribution->percentiles[0]};
  for (const Logged& logged : sound) {
    span.from = std::min(span.from, logged.distribution->percentiles.front());
    span.to = std::max(span.to, logged.distribution->percentiles.back());
  }
  return span;
}

// The outer bands of three steps in four, and half their width again on either side.
Interval BulkOf(std::span<const Logged> sound, const Interval& occupied) {
  std::vector<double> lows;
  std::vector<double> highs;
  for (const Logged& logged : sound) {
    lows.push_back(logged.distribution->percentiles[1]);
    highs.push_back(logged.distribution->percentiles[kPercentiles - 2]);
  }
  std::sort(lows.begin(), lows.end());
  std::sort(highs.begin(), highs.end());
  const double low = lows[sound.size() / 4];
  const double high = highs[sound.size() - 1 - sound.size() / 4];
  const double margin = high / 2 - low / 2;
  return {std::max(low - margin, occupied.from), std::min(high + margin, occupied.to)};
}

Interval WithWidth(const Interval& span) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const double size = std::max(std::abs(span.from), std::abs(span.to));
  if (span.to - span.from > std::max(size * 1e-12, 1e-300)) return span;
  const double margin = size > 1e-290 ? size / 10 : 1;
  return {std::max(span.from - margin, -kLargest), std::min(span.to + margin, kLargest)};
}

// Adds `weight` times each bucket's share to the bins that it overlaps.
void Spread(const Distribution& distribution, const Interval& axis, double weight,
            std::span<double> bins) {
  const auto count = static_cast<double>(bins.size());
  const auto& knots = distribution.knots;
  double right = PlaceIn(axis, knots[0].value) * count;
  for (size_t i = 1; i < knots.size(); ++i) {
    const double left = std::exchange(right, PlaceIn(axis, knots[i].value) * count);
    const double share = (knots[i].share_below - knots[i - 1].share_below) * weight;
    if (share <= 0 || right < 0 || left > count) continue;
    auto bin = static_cast<size_t>(std::clamp(left, 0.0, count - 1));
    if (left == right) {
      bins[bin] += share;
      continue;
    }
    const double density = share / (right - left);
    for (; bin < bins.size() && static_cast<double>(bin) < right; ++bin) {
      const auto edge = static_cast<double>(bin);
      bins[bin] += density * (std::min(right, edge + 1) - std::max(left, edge));
    }
  }
}

void AddSlice(std::span<const Logged> members, uint32_t bins, HistogramChart& chart) {
  const double weight = 1 / static_cast<double>(members.size());
  std::array<double, kPercentiles> percentiles{};
  double size = 0;
  chart.shares.resize(chart.shares.size() + bins);
  for (const Logged& member : members) {
    const Distribution& distribution = *member.distribution;
    size += distribution.count * weight;
    for (size_t i = 0; i < kPercentiles; ++i)
      percentiles[i] += distribution.percentiles[i] * weight;
    if (bins > 0) Spread(distribution, chart.axis, weight, std::span(chart.shares).last(bins));
  }
  const Interval occupied = OccupiedBy(members);
  percentiles.front() = occupied.from;
  percentiles.back() = occupied.to;
  chart.first_steps.push_back(members.front().step);
  chart.last_steps.push_back(members.back().step);
  chart.merged.push_back(static_cast<double>(members.size()));
  chart.sizes.push_back(size);
  chart.percentiles.insert(chart.percentiles.end(), percentiles.begin(), percentiles.end());
}

void AddSlices(std::span<const Logged> sound, const HistogramRequest& request,
               HistogramChart& chart) {
  const uint32_t slices = std::clamp(request.slices, 2U, kMostSlices);
  const uint32_t bins = std::min(request.bins, kMostBins);
  if (!request.merge) {
    const uint64_t picks = std::min<uint64_t>(sound.size(), slices);
    for (uint64_t i = 0; i < picks; ++i) {
      const uint64_t picked = picks > 1 ? i * (sound.size() - 1) / (picks - 1) : 0;
      AddSlice(sound.subspan(static_cast<size_t>(picked), 1), bins, chart);
    }
    return;
  }
  const auto stretch_of = [&](const Logged& logged) {
    if (sound.size() <= slices) return logged.step;
    return std::min(std::floor(PlaceIn(chart.steps, logged.step) * slices), slices - 1.0);
  };
  for (size_t begin = 0, end = 0; begin < sound.size(); begin = end) {
    while (end < sound.size() && stretch_of(sound[end]) == stretch_of(sound[begin])) ++end;
    AddSlice(sound.subspan(begin, end - begin), bins, chart);
  }
}

}  // namespace

HistogramChart DrawHistograms(const Series& series, const DistributionSeries& distributions,
                              const HistogramRequest& request) {
  const ShownPoints shown(series, request.purge, ShownPoints::Of::kAnything);
  std::vector<Logged> all;
  for (uint32_t i = 0; i < shown.size(); ++i) {
    const auto step = static_cast<double>(series.step(shown[i]));
    if (request.steps && (step < request.steps->from || step > request.steps->to)) continue;
    all.push_back({step, &distributions[shown[i]]});
  }
  HistogramChart chart{.count = static_cast<uint32_t>(all.size()), .axis = {0, 1}};
  if (all.empty()) return chart;
  chart.steps = {all.front().step, all.back().step};

  std::vector<Logged> sound;
  for (const Logged& logged : all) {
    switch (logged.distribution->state) {
      case State::kSound:
        sound.push_back(logged);
        break;
      case State::kEmpty:
        ++chart.empty;
        break;
      case State::kNan:
        Mark(chart.nan, logged.step, chart.steps);
        break;
      case State::kInfinite:
        Mark(chart.infinite, logged.step, chart.steps);
        break;
      case State::kMalformed:
        Mark(chart.malformed, logged.step, chart.steps);
        break;
    }
  }
  if (sound.empty()) return chart;
  chart.occupied = OccupiedBy(sound);
  chart.axis = WithWidth(request.clip ? BulkOf(sound, chart.occupied) : chart.occupied);
  AddSlices(sound, request, chart);
  return chart;
}

}  // namespace loupe
