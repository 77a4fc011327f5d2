#include "events/sample.h"

#include <algorithm>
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

}  // namespace loupe
