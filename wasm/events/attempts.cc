#include "events/attempts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "events/sample.h"

namespace loupe {
namespace {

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
