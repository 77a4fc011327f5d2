#include "model/series/kept_points.h"

#include <algorithm>
#include <map>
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

// Closed ranges of steps, which neither overlap nor need to be adjacent.
class CoveredSteps {
 public:
  bool Contains(int64_t step) const {
    const auto next = ranges_.upper_bound(step);
    return next != ranges_.begin() && std::prev(next)->second >= step;
  }

  void Add(int64_t first, int64_t last) {
    auto next = ranges_.upper_bound(last);
    while (next != ranges_.begin() && std::prev(next)->second >= first) {
      first = std::min(first, std::prev(next)->first);
      last = std::max(last, std::prev(next)->second);
      next = ranges_.erase(std::prev(next));
    }
    ranges_[first] = last;
  }

 private:
  std::map<int64_t, int64_t> ranges_;
};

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
  CoveredSteps covered;
  std::optional<std::pair<int64_t, int64_t>> attempt;  // Its steps so far, walking backwards.
  for (uint32_t point = series.size(); point-- > 0;) {
    if ((of == Of::kNumbers && !series.IsNumber(point)) || (purge && series.IsPurged(point)))
      continue;
    const int64_t step = series.step(point);
    if (attempt && step > attempt->first) {
      covered.Add(attempt->first, attempt->second);
      attempt.reset();
    }
    attempt = {step, attempt ? attempt->second : step};
    (covered.Contains(step) ? replaced_ : points_).push_back(point);
  }
  std::reverse(points_.begin(), points_.end());
  std::reverse(replaced_.begin(), replaced_.end());
  const auto by_step = [&](uint32_t a, uint32_t b) { return series.step(a) < series.step(b); };
  if (!std::is_sorted(points_.begin(), points_.end(), by_step)) {
    std::stable_sort(points_.begin(), points_.end(), by_step);
  }
  const PointSample sample(points_, series.SampleSize());
  std::erase_if(points_, [&sample](uint32_t point) { return !sample.Has(point); });
  size_ = static_cast<uint32_t>(points_.size());
}

}  // namespace loupe
