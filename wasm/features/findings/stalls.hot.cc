#include "features/findings/stalls.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/sort.h"
#include "features/findings/levels.h"

namespace loupe {
namespace {

constexpr uint32_t kStartUpTicks = 2;
constexpr size_t kLeastTicks = 8;
constexpr double kLeastSeconds = 60;  // Nobody is troubled by losing less.
constexpr double kGapFactor = 10;
constexpr double kBeyondPauses = 4;
constexpr double kSlowdownFactor = 2;

struct Gap {
  uint32_t row;
  double lost;  // In seconds, beyond the usual pace.
  double usual;
  bool has_evaluation;
};

// A job that saves every so many steps, or every so many minutes, pauses evenly.
bool AreEven(std::span<const Tick> ticks, const std::vector<Gap>& gaps, double Tick::*measure) {
  std::vector<double> distances;
  double last = ticks[0].*measure;
  for (const Gap& gap : gaps) {
    distances.push_back(ticks[gap.row].*measure - last);
    last = ticks[gap.row + 1].*measure;
  }
  const double usual = MedianOf(distances);
  const double tick =
      (ticks.back().*measure - ticks[0].*measure) / static_cast<double>(ticks.size());
  const auto even = std::ranges::count_if(
      distances, [&](double distance) { return std::abs(distance - usual) <= usual / 20 + tick; });
  return even >= 2 && 3 * even >= 2 * std::ssize(gaps);
}

// Of sorted gaps, the lower of two middles, so that a stall does not pass for half of the pauses.
double UsualLoss(const std::vector<Gap>& gaps) { return gaps[(gaps.size() - 1) / 2].lost; }

// The length of the job's regular pauses, or 0. Gaps of about one length are pauses if they are
// many, come evenly, or are several and short. `gaps` are sorted by length.
double PauseOf(std::span<const Tick> ticks, const std::vector<Gap>& gaps) {
  constexpr double kAlike = 2.5;
  constexpr double kShortSeconds = 300;
  double pause = 0;
  for (auto begin = gaps.begin(), end = begin; begin != gaps.end(); begin = end) {
    for (++end; end != gaps.end() && end->lost < kAlike * std::prev(end)->lost;) ++end;
    std::vector<Gap> alike(begin, end);
    const double usual = alike[alike.size() * 3 / 4].lost;
    Sort(alike, {}, &Gap::row);
    if (alike.size() >= (usual < kShortSeconds ? 3 : 6) || AreEven(ticks, alike, &Tick::step) ||
        AreEven(ticks, alike, &Tick::time)) {
      pause = usual;
    }
  }
  return pause;
}

// Drops the gaps that are not far longer than the job's pauses.
void DropPauses(std::span<const Tick> ticks, size_t evaluations, std::vector<Gap>& gaps) {
  Sort(gaps, {}, &Gap::lost);
  std::vector<Gap> of_evaluations;
  std::ranges::copy_if(gaps, std::back_inserter(of_evaluations), &Gap::has_evaluation);
  const bool evaluations_pause = !of_evaluations.empty() && 2 * of_evaluations.size() > evaluations;
  const double evaluation = evaluations_pause ? UsualLoss(of_evaluations) : 0;
  const double pause = PauseOf(ticks, gaps);
  std::erase_if(gaps, [&](const Gap& gap) {
    const double explained = std::max(pause, gap.has_evaluation ? evaluation : 0);
    return gap.lost < std::max(kLeastSeconds, kBeyondPauses * explained);
  });
}

// Lowers each pace that stands above both its neighbours, as one with an evaluation in it does.
std::vector<double> WithoutPauses(const std::vector<double>& paces) {
  std::vector<double> even = paces;
  for (size_t i = 1; i + 1 < paces.size(); ++i) {
    even[i] = std::min(paces[i], std::max(paces[i - 1], paces[i + 1]));
  }
  return even;
}

std::optional<Stall> SlowdownOf(std::span<const Tick> ticks, const std::vector<double>& even) {
  const Levels paces(even);
  const std::optional<Rise> rise = RiseOf(paces);
  if (!rise) return std::nullopt;
  const size_t bin = uint64_t{rise->began_row} * paces.size() / paces.values().size();
  if (bin < 3 || paces.size() - bin < std::max<size_t>(3, paces.size() / 10)) return std::nullopt;
  const double usual = paces.MedianOf(0, bin);
  const double seconds = ticks.back().time - ticks[rise->began_row].time;
  const double slow = paces.MedianOf((bin + paces.size()) / 2, paces.size());
  // A pace that changed in the first tenth is a start-up, such as an agent's filling of its buffer.
  if (bin * 10 < paces.size() || slow < kSlowdownFactor * usual || slow - usual < 6 * rise->error ||
      (1 - usual / slow) * seconds < kLeastSeconds) {
    return std::nullopt;
  }
  return Stall{rise->began_row, true, slow, usual};
}

}  // namespace

void AppendTicks(const Series& series, const JudgedStretch& stretch, std::vector<Tick>& ticks) {
  if (ticks.empty()) ticks.reserve(stretch.end - stretch.begin);
  for (uint32_t point = stretch.begin; point < stretch.end; ++point) {
    Tick tick{series.wall_time(point), static_cast<double>(series.step(point)), 1};
    if (!std::isfinite(tick.time) || stretch.Supersedes(series.step(point))) continue;
    if (!ticks.empty()) {
      if (tick.step == ticks.back().step) continue;
      tick.work = tick.step > ticks.back().step ? tick.step - ticks.back().step : ticks.back().work;
    }
    ticks.push_back(tick);
  }
}

std::vector<Stall> FindStalls(std::span<const Tick> ticks, std::span<const double> pauses) {
  if (ticks.size() < kLeastTicks || !(ticks.back().time - ticks[0].time > kLeastSeconds)) return {};
  std::vector<double> paces(ticks.size() - 1);
  for (size_t i = 0; i < paces.size(); ++i) {
    paces[i] = (ticks[i + 1].time - ticks[i].time) / ticks[i + 1].work;
  }
  const Levels levels(paces);
  const double overall = levels.MedianOf(0, levels.size());
  if (!(overall > 0)) return {};

  std::vector<Gap> gaps;
  for (uint32_t row = kStartUpTicks; row < paces.size(); ++row) {
    if (!(paces[row] > kGapFactor * overall)) continue;
    const double usual = overall * ticks[row + 1].work;
    // An evaluation is written when it ends, which may be just after the next point.
    const auto pause = std::ranges::upper_bound(pauses, ticks[row].time - usual / 2);
    const bool has_evaluation = pause != pauses.end() && *pause <= ticks[row + 1].time + usual / 2;
    gaps.push_back({row, ticks[row + 1].time - ticks[row].time - usual, usual, has_evaluation});
  }
  const auto evaluations = std::ranges::upper_bound(pauses, ticks.back().time) -
                           std::ranges::upper_bound(pauses, ticks[kStartUpTicks].time);
  DropPauses(ticks, evaluations, gaps);

  std::vector<Stall> stalls;
  stalls.reserve(gaps.size() + 1);
  for (const Gap& gap : gaps) stalls.push_back({gap.row, false, gap.lost + gap.usual, gap.usual});
  const std::optional<Stall> slowdown = SlowdownOf(ticks, WithoutPauses(paces));
  if (slowdown) stalls.push_back(*slowdown);
  return stalls;
}

}  // namespace loupe
