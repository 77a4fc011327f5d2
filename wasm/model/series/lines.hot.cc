#include "model/series/lines.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <set>
#include <tuple>
#include <utility>

#include "base/sort.h"

namespace loupe {
namespace {

// Some of what one writer logged in one attempt, in order of writing.
struct Pass {
  uint32_t attempt = 0;
  uint32_t writer = 0;
  std::vector<uint32_t> points;
  std::vector<uint32_t> superseded;
  bool is_cut = false;  // By a restart.
  bool starts_again = false;
  bool ends_below = false;  // Its last point lies below an earlier one of the same session.
  int64_t lowest_step = INT64_MAX;
  int64_t highest_step = INT64_MIN;
};

// Steps that go back for one point, or for a few where threads share a writer, are late writes, and
// sorting puts them right. A counter that returns to its start, or repeats many steps, is not.
bool StartsAgain(const Series& series, const std::vector<uint32_t>& points) {
  constexpr uint32_t kMostLatePoints = 16;
  const int64_t first = series.step(points[0]);
  int64_t reached = first;
  uint32_t late_steps = 0;
  bool has_returned = false;
  for (size_t i = 1; i < points.size(); ++i) {
    const int64_t step = series.step(points[i]);
    if (step > reached || (step == reached && late_steps == 0)) {
      reached = step;
      late_steps = 0;
      has_returned = false;
    } else if (step != series.step(points[i - 1])) {
      has_returned |= step <= first;
      if (++late_steps > (has_returned ? 1 : kMostLatePoints)) return true;
    }
  }
  return false;
}

enum class Wanted { kCounting, kSuperseded, kAll };

std::vector<Pass> PassesOf(const Series& series, Wanted wanted) {
  std::vector<Pass> passes;
  uint32_t session = kNone;
  int64_t session_reached = INT64_MIN;
  for (const JudgedStretch& stretch : series.Course()) {
    if (passes.empty() || passes.back().attempt != stretch.attempt ||
        passes.back().writer != stretch.writer) {
      passes.push_back({stretch.attempt, stretch.writer});
    }
    Pass& pass = passes.back();
    pass.is_cut |= stretch.superseded_from.has_value();
    if (std::exchange(session, stretch.session) != stretch.session) session_reached = INT64_MIN;
    for (uint32_t point = stretch.begin; point < stretch.end; ++point) {
      const int64_t step = series.step(point);
      const bool is_superseded = stretch.Supersedes(step);
      if (wanted != Wanted::kAll && is_superseded != (wanted == Wanted::kSuperseded)) continue;
      if (!series.IsNumber(point)) continue;
      pass.points.push_back(point);
      if (is_superseded) pass.superseded.push_back(point);
      pass.ends_below = step < session_reached;
      session_reached = std::max(session_reached, step);
      pass.lowest_step = std::min(pass.lowest_step, step);
      pass.highest_step = std::max(pass.highest_step, step);
    }
  }
  std::erase_if(passes, [](const Pass& pass) { return pass.points.empty(); });
  for (Pass& pass : passes) pass.starts_again = StartsAgain(series, pass.points);
  return passes;
}

// `passes` are in order of writing. `counts` says which of their points do.
std::optional<uint32_t> LastIn(const Series& series, const std::vector<const Pass*>& passes,
                               bool are_all_counted) {
  const auto counts = [&](const Pass& pass, uint32_t point) {
    return are_all_counted || !std::ranges::binary_search(pass.superseded, point);
  };
  const auto is_later = [&](uint32_t point, std::optional<uint32_t> other) {
    return !other || !(series.wall_time(point) < series.wall_time(*other));
  };
  std::optional<uint32_t> written_last;
  std::optional<uint32_t> highest;
  bool goes_back = false;
  for (const Pass* pass : passes) {
    std::optional<uint32_t> own_last;
    std::optional<uint32_t> own_highest;
    for (const uint32_t point : pass->points) {
      if (!counts(*pass, point)) continue;
      own_last = point;
      if (!own_highest || series.step(point) >= series.step(*own_highest)) own_highest = point;
    }
    if (!own_last || !own_highest) continue;
    if (is_later(*own_last, written_last)) {
      written_last = own_last;
      goes_back = pass->starts_again || (pass->ends_below && series.step(*own_last) != 0);
    }
    const int64_t step = series.step(*own_highest);
    if (!highest || step > series.step(*highest) ||
        (step == series.step(*highest) && is_later(*own_highest, highest))) {
      highest = own_highest;
    }
  }
  return goes_back ? written_last : highest;
}

// Puts each pass on the first line that has ended before it begins.
std::vector<std::vector<const Pass*>> Lanes(const Series& series, const std::vector<Pass>& passes,
                                            Along along) {
  // Writers of one attempt overlap if they share a step. Values without a step, at 0, may follow
  // each other, as those of a fit and of a test do.
  using Place = std::pair<int64_t, double>;
  const auto place = [&](const Pass& pass, bool is_end) {
    if (along == Along::kClock) {
      const double time = series.wall_time(is_end ? pass.points.back() : pass.points.front());
      return Place(0, std::isnan(time) ? 0 : time);
    }
    const bool holds_its_step = is_end && (pass.highest_step != 0 || pass.is_cut);
    return Place(is_end ? pass.highest_step : pass.lowest_step,
                 pass.attempt + (holds_its_step ? 0.5 : 0));
  };
  std::vector<std::pair<Place, const Pass*>> beginnings;
  beginnings.reserve(passes.size());
  for (const Pass& pass : passes) {
    beginnings.emplace_back(place(pass, /*is_end=*/false), &pass);
  }
  Sort(beginnings, {},
       [](const auto& beginning) { return std::pair(beginning.first.first, beginning.second); });
  std::vector<std::vector<const Pass*>> lanes;
  std::set<size_t> free_lanes;
  std::priority_queue<std::pair<Place, size_t>, std::vector<std::pair<Place, size_t>>,
                      std::greater<>>
      busy_until;
  for (const auto& [beginning, pass] : beginnings) {
    for (; !busy_until.empty() && busy_until.top().first <= beginning; busy_until.pop()) {
      free_lanes.insert(busy_until.top().second);
    }
    const size_t lane =
        free_lanes.empty() ? lanes.size() : free_lanes.extract(free_lanes.begin()).value();
    if (lane == lanes.size()) lanes.emplace_back();
    lanes[lane].push_back(pass);
    busy_until.emplace(place(*pass, /*is_end=*/true), lane);
  }
  for (std::vector<const Pass*>& lane : lanes) Sort(lane);
  Sort(lanes);
  return lanes;
}

ScalarLine LineOf(const Series& series, const std::vector<const Pass*>& passes, bool purge,
                  Along along) {
  std::vector<uint32_t> points;
  std::vector<uint32_t> superseded;
  LineOrder order = LineOrder::kSteps;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  for (const Pass* pass : passes) {
    points.insert(points.end(), pass->points.begin(), pass->points.end());
    if (purge)
      superseded.insert(superseded.end(), pass->superseded.begin(), pass->superseded.end());
    if (pass->starts_again) order = LineOrder::kStepsGoBack;
    lowest = std::min(lowest, pass->lowest_step);
    highest = std::max(highest, pass->highest_step);
  }
  if (lowest == highest && points.size() > 2) order = LineOrder::kOneStep;
  if (along == Along::kSteps && order == LineOrder::kSteps) SortByStep(series, points);
  std::ranges::sort(superseded);
  return {ShownPoints(series, std::move(points)), order, "", LastIn(series, passes, !purge),
          std::move(superseded)};
}

}  // namespace

std::vector<ScalarLine> LinesOf(const Series& series, bool purge, Along along) {
  std::vector<ScalarLine> lines;
  if (series.is_plain() && series.size() > 0) {
    if (along == Along::kSteps || series.Course().size() == 1) {
      ScalarLine& line = lines.emplace_back(ScalarLine{{series, purge, ShownPoints::Of::kNumbers}});
      line.last = series.size() - 1;
      return lines;
    }
  }
  const std::vector<Pass> passes =
      PassesOf(series, purge && along == Along::kSteps ? Wanted::kCounting : Wanted::kAll);
  const std::vector<std::vector<const Pass*>> lanes = Lanes(series, passes, along);
  std::set<uint32_t> attempts;
  for (const std::vector<const Pass*>& lane : lanes) attempts.insert(lane[0]->attempt);
  for (const std::vector<const Pass*>& lane : lanes) {
    ScalarLine& line = lines.emplace_back(LineOf(series, lane, purge, along));
    if (lanes.size() == 1) break;
    line.name = attempts.size() == lanes.size() ? "attempt " + std::to_string(lane[0]->attempt + 1)
                                                : "writer " + std::to_string(lane[0]->writer + 1);
  }
  return lines;
}

std::vector<ScalarLine> SupersededLinesOf(const Series& series) {
  std::vector<ScalarLine> lines;
  if (series.is_plain()) return lines;
  for (const Pass& pass : PassesOf(series, Wanted::kSuperseded)) {
    lines.push_back(LineOf(series, {&pass}, /*purge=*/false, Along::kSteps));
  }
  return lines;
}

std::optional<uint32_t> LastOf(const Series& series, bool purge) {
  if (series.is_plain()) return series.size() > 0 ? std::optional(series.size() - 1) : std::nullopt;
  const std::vector<Pass> passes = PassesOf(series, purge ? Wanted::kCounting : Wanted::kAll);
  std::vector<const Pass*> all;
  all.reserve(passes.size());
  for (const Pass& pass : passes) all.push_back(&pass);
  return LastIn(series, all, /*are_all_counted=*/true);
}

}  // namespace loupe
