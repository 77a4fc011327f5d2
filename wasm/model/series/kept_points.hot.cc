#include "model/series/kept_points.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace loupe {
namespace {

// Every step can be undone, so no two points share a rank.
uint32_t RankOf(uint32_t point) {
  uint32_t bits = point;
  for (int round = 0; round < 3; ++round) {
    bits = (bits + 0x632be5abU) * 0x9e3779b1U;
    bits ^= bits >> 15;
  }
  return bits;
}

}  // namespace

PointSample::PointSample(std::span<const uint32_t> points, uint32_t size) {
  if (points.size() <= size) return;
  last_ = points.back();
  std::vector<uint32_t> ranks(points.size() - 1);
  std::transform(points.begin(), points.end() - 1, ranks.begin(), RankOf);
  std::nth_element(ranks.begin(), ranks.begin() + (size - 1), ranks.end());
  rank_limit_ = ranks[size - 1];
}

bool PointSample::Has(uint32_t point) const {
  return point == last_ || RankOf(point) < rank_limit_;
}

KeptPoints::KeptPoints(const Series& series, bool purge) : series_(&series), purge_(purge) {
  if (series.SampleSize() == series.size()) return;
  std::vector<uint32_t> points;
  for (uint32_t point = 0; point < series.size(); ++point) {
    if (Has(point)) points.push_back(point);
  }
  sample_ = PointSample(points, series.SampleSize());
}

std::optional<uint32_t> LastPointOf(const Series& series, bool purge) {
  for (uint32_t point = series.size(); point-- > 0;) {
    if (!purge || !series.IsPurged(point)) return point;
  }
  return std::nullopt;
}

ShownPoints::ShownPoints(const Series& series, bool purge, Of of) : size_(series.size()) {
  if (series.is_plain()) return;
  std::vector<uint32_t> points;
  for (const JudgedStretch& stretch : series.Course()) {
    for (uint32_t point = stretch.begin; point < stretch.end; ++point) {
      if (of == Of::kNumbers && !series.IsNumber(point)) continue;
      if (!purge || !stretch.Supersedes(series.step(point))) points.push_back(point);
    }
  }
  SortByStep(series, points);
  Take(series, std::move(points));
}

ShownPoints::ShownPoints(const Series& series, std::vector<uint32_t> points) {
  Take(series, std::move(points));
}

void ShownPoints::Take(const Series& series, std::vector<uint32_t> points) {
  points_ = std::move(points);
  if (points_.size() > series.SampleSize()) {
    const PointSample sample(points_, series.SampleSize());
    std::erase_if(points_, [&sample](uint32_t point) { return !sample.Has(point); });
  }
  size_ = static_cast<uint32_t>(points_.size());
}

PointCounts CountsOf(const Series& series) {
  PointCounts counts;
  for (const JudgedStretch& stretch : series.Course()) {
    counts.all += stretch.end - stretch.begin;
    for (uint32_t point = stretch.begin; stretch.superseded_from && point < stretch.end; ++point) {
      if (stretch.Supersedes(series.step(point))) ++counts.superseded;
    }
  }
  return counts;
}

void SortByStep(const Series& series, std::vector<uint32_t>& points) {
  const auto by_step = [&](uint32_t a, uint32_t b) { return series.step(a) < series.step(b); };
  if (!std::is_sorted(points.begin(), points.end(), by_step)) {
    std::stable_sort(points.begin(), points.end(), by_step);
  }
}

}  // namespace loupe
