#include "features/summaries/points.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/series/kept_points.h"

namespace loupe {
namespace {

constexpr uint32_t kMostListedPoints = 10'000;

class ShownSteps {
 public:
  ShownSteps(const Series& series, bool purge)
      : series_(series), shown_(series, purge, ShownPoints::Of::kAnything) {}

  uint32_t size() const { return shown_.size(); }
  uint32_t point(uint32_t i) const { return shown_[i]; }
  double operator[](uint32_t i) const { return static_cast<double>(series_.step(shown_[i])); }

  uint32_t CountBelow(double step) const { return Count(step, /*or_equal=*/false); }
  uint32_t CountUpTo(double step) const { return Count(step, /*or_equal=*/true); }

 private:
  uint32_t Count(double step, bool or_equal) const {
    uint32_t low = 0;
    uint32_t high = size();
    while (low < high) {
      const uint32_t middle = low + (high - low) / 2;
      const double found = (*this)[middle];
      if (found < step || (or_equal && found == step)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const Series& series_;
  ShownPoints shown_;
};

void Lower(std::optional<double>& bound, double step) {
  bound = std::min(step, bound.value_or(step));
}

void Raise(std::optional<double>& bound, double step) {
  bound = std::max(step, bound.value_or(step));
}

}  // namespace

void AddNeighbours(const Series& series, bool purge, double step, StepNeighbours& neighbours) {
  const ShownSteps steps(series, purge);
  if (steps.size() == 0) return;
  Lower(neighbours.first, steps[0]);
  Raise(neighbours.last, steps[steps.size() - 1]);
  const uint32_t below = steps.CountBelow(step);
  const uint32_t up_to = steps.CountUpTo(step);
  if (below > 0) Raise(neighbours.previous, steps[below - 1]);
  if (up_to < steps.size()) Lower(neighbours.next, steps[up_to]);
  if (up_to > below) neighbours.is_logged = true;
}

PointList ListPoints(const Series& series, const PointListRequest& request) {
  const ShownSteps steps(series, request.purge);
  PointList list{.total = request.step ? steps.CountUpTo(*request.step) : steps.size()};
  if (steps.size() > 0) list.first_step = steps[0];
  if (list.total == 0) return list;
  list.repeats = list.total - steps.CountBelow(steps[list.total - 1]);
  const uint32_t count = std::min(request.count, kMostListedPoints);
  uint32_t i = list.total - std::min(request.skip, list.total);
  while (i-- > 0 && list.points.size() < count) {
    list.points.push_back({steps.point(i), steps[i], series.wall_time(steps.point(i))});
  }
  return list;
}

}  // namespace loupe
