#include "features/findings/levels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "features/findings/small_medians.h"

namespace loupe {
namespace {

constexpr size_t kMostBins = 200;
constexpr size_t kLeastBins = 6;
constexpr size_t kBinsPerReach = 32;

// The median of a few values, and of more that of up to 32 that are evenly spaced.
double TypicalOf(std::span<const double> values) {
  const size_t count = values.size();
  if (count <= 2) return values[0] / 2 + values[count - 1] / 2;
  if (count == 3) return MedianOfThree(values.data());
  if (count < 8) return MedianOfFour(values.data());
  if (count < 32) return MedianOfEight(values.data(), count / 8);
  std::array<double, 4> quarters{};
  for (size_t i = 0; i < quarters.size(); ++i)
    quarters[i] = MedianOfEight(&values[i * (count / 4)], count / 32);
  return MedianOfFour(quarters.data());
}

// The few values of a sliding window, in order. Like small_medians.h it does not branch on them,
// and so works in vectors, of which one lane counts.
class SortedWindow {
 public:
  SortedWindow() { sorted_.fill(Both(INFINITY)); }

  void Add(double value) {
    Doubles2 carried = Both(value);
    for (size_t i = 0; i <= size_; ++i) {
      const Doubles2 known = sorted_[i];
      sorted_[i] = Lower(known, carried);
      carried = Higher(known, Both(value));
    }
    ++size_;
  }

  // Requires that it has the value.
  void Remove(double value) {
    for (size_t i = 0; i < size_; ++i)
      sorted_[i] = sorted_[i] < Both(value) ? sorted_[i] : sorted_[i + 1];
    --size_;
  }

  // As Remove() and Add(), in one pass.
  void Replace(double old, double value) {
    Doubles2 carried = Both(value);
    for (size_t i = 0; i < size_; ++i) {
      const Doubles2 kept = sorted_[i] < Both(old) ? sorted_[i] : sorted_[i + 1];
      sorted_[i] = Lower(kept, carried);
      carried = Higher(kept, Both(value));
    }
  }

  double Median() const { return sorted_[(size_ - 1) / 2][0] / 2 + sorted_[size_ / 2][0] / 2; }

 private:
  static Doubles2 Both(double value) { return Doubles2{value, value}; }

  std::array<Doubles2, 2 * (kMostBins / kBinsPerReach) + 4> sorted_;
  size_t size_ = 0;
};

// The row in [begin, end] that best parts values below `bar` from values above it.
uint32_t CrossingIn(std::span<const double> values, uint32_t begin, uint32_t end, double bar) {
  uint32_t best = begin;
  int64_t balance = 0;
  int64_t best_balance = 0;
  for (uint32_t row = begin; row < end; ++row) {
    balance += values[row] <= bar ? 1 : -1;
    if (balance < best_balance) continue;
    best_balance = balance;
    best = row + 1;
  }
  return std::min<uint32_t>(best, values.size() - 1);
}

// A noisy curve may leap, and dip again, just before it rises for good. Returns the row of a value
// shortly before `began` that is as high as `end` and beyond all recent ones, or else `began`.
uint32_t WithFirstLeap(std::span<const double> values, uint32_t began, double end) {
  const uint32_t reach = std::max<uint32_t>(values.size() / 20, 2);
  if (began < 4 * reach) return began;
  const double bar =
      std::max(end, std::ranges::max(values.subspan(began - 4 * reach, size_t{3} * reach)));
  uint32_t row = began - reach;
  while (row < began && values[row] <= bar) ++row;
  return row;
}

// The greatest height above an earlier level, among the bins before `end`, from which the curve
// came more than halfway down again.
double HabitOf(const Levels& levels, size_t end) {
  double habit = 0;
  double trough = levels[0];
  double crest = levels[0];
  for (size_t bin = 1; bin < end; ++bin) {
    crest = std::max(crest, levels[bin]);
    if (levels[bin] > (trough + crest) / 2) continue;
    habit = std::max(habit, crest - trough);
    trough = crest = levels[bin];
  }
  return habit;
}

}  // namespace

double MedianOf(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return *middle / 2 + *std::max_element(values.begin(), middle) / 2;
}

Levels::Levels(std::span<const double> values)
    : values_(values), bins_(std::min(values.size(), kMostBins)) {
  for (size_t bin = 0, begin = 0, end = 0; bin < bins_.size(); ++bin, begin = end) {
    end = FirstRowOf(bin + 1);
    bins_[bin] = TypicalOf(values.subspan(begin, end - begin));
  }
  reach_ = std::max<size_t>(bins_.size() / kBinsPerReach, bins_.size() >= 12 ? 1 : 0);
  levels_.reserve(bins_.size());
  SortedWindow window;  // The bins from `from` to `to`.
  size_t from = 0;
  size_t to = 0;
  for (size_t bin = 0; bin < bins_.size(); ++bin) {
    // A curve falls fastest at its start, so the window narrows there. At its end it only moves
    // back.
    const size_t reach = std::min(reach_, bin);
    const size_t end = std::min(bin + reach + 1, bins_.size());
    const size_t begin = std::min(bin - reach, end - reach - 1);
    while (to < end && from < begin) window.Replace(bins_[from++], bins_[to++]);
    while (to < end) window.Add(bins_[to++]);
    while (from < begin) window.Remove(bins_[from++]);
    levels_.push_back(window.Median());
  }
}

uint32_t Levels::FirstRowOf(size_t bin) const {
  return static_cast<uint32_t>(uint64_t{bin} * values_.size() / bins_.size());
}

double Levels::AtRow(uint32_t row) const {
  return levels_[uint64_t{row} * bins_.size() / values_.size()];
}

double Levels::MedianOf(size_t begin, size_t end) const {
  return loupe::MedianOf({&bins_[begin], &bins_[begin] + (end - begin)});
}

// From each bin's distance to the middle of its neighbours, which a steady slope does not change.
double Levels::NoiseOf(size_t begin, size_t end) const {
  constexpr double kDeviationsPerMedian = 1.21;
  std::vector<double> bends;
  bends.reserve(end - begin);
  for (size_t bin = std::max<size_t>(begin, 1); bin < end && bin + 1 < bins_.size(); ++bin) {
    bends.push_back(std::abs(bins_[bin] - bins_[bin - 1] / 2 - bins_[bin + 1] / 2));
  }
  return bends.empty() ? 0 : kDeviationsPerMedian * loupe::MedianOf(std::move(bends));
}

double Levels::ErrorOf(size_t begin, size_t end) const {
  return NoiseOf(begin, end) *
         std::min(1.0, 1.25 / std::sqrt(2.0 * static_cast<double>(reach_) + 1));
}

std::optional<Rise> RiseOf(const Levels& levels, bool (*is_wanted)(const Rise&)) {
  const size_t bins = levels.size();
  if (bins < kLeastBins) return std::nullopt;
  const std::span<const double> values = levels.values();
  const size_t tail = bins - std::max<size_t>(bins / 16, 2);
  Rise rise{.first = std::max(values[0], levels[0]), .end = levels.MedianOf(tail, bins)};
  if (bins - tail == 2)
    rise.end = std::min(levels.MedianOf(tail, tail + 1), levels.MedianOf(tail + 1, bins));

  // The first few levels rest on few points, and may be low by chance.
  size_t low = bins / 64;
  for (size_t bin = low; bin < tail; ++bin) {
    if (levels[bin] <= levels[low]) low = bin;
  }
  rise.low = levels[low];
  if (!(rise.size() > 0) || rise.size() < 0.1 * std::abs(rise.low)) return std::nullopt;
  if (is_wanted != nullptr && !is_wanted(rise)) return std::nullopt;
  const size_t near = std::max<size_t>(bins / 6, 6);
  rise.end_error = levels.ErrorOf(bins - std::min(near, bins), bins);
  rise.error = levels.ErrorOf(low - std::min(low, near), low + near / 2);
  const uint32_t low_from = levels.FirstRowOf(low - std::min(low, bins / 32 + 1));
  const auto near_low =
      values.subspan(low_from, levels.FirstRowOf(std::min(low + bins / 32 + 2, bins)) - low_from);
  rise.low_row = low_from + (std::ranges::min_element(near_low) - near_low.begin());

  const double margin = std::max(std::min(std::abs(rise.low) / 4, rise.size() / 7), 4 * rise.error);
  const double bar = rise.low + std::min(margin, rise.size() / 2);
  size_t sound = tail;
  while (sound > low && levels[sound] > bar) --sound;
  const double crossing_bar =
      std::max(bar, std::min(rise.low + rise.size() / 2,
                             (levels[sound] + levels[std::min(sound + 2, bins - 1)]) / 2));
  rise.began_row =
      CrossingIn(values, levels.FirstRowOf(sound - std::min(sound, bins / 32)),
                 levels.FirstRowOf(std::min(sound + bins / 32 + 1, bins)), crossing_bar);
  rise.began_row = WithFirstLeap(values, std::max(rise.began_row, 1U), rise.end);
  size_t arrived = sound;
  while (arrived + 1 < bins && levels[arrived] < rise.low + 0.85 * rise.size()) ++arrived;
  rise.arrived_row = std::max(levels.FirstRowOf(arrived), rise.began_row);

  rise.peak = rise.end;
  for (size_t bin = sound; bin < bins; ++bin) rise.peak = std::max(rise.peak, levels[bin]);
  rise.habit = HabitOf(levels, sound + 1);
  const size_t rested = std::min((arrived + bins) / 2, tail);
  const double drift =
      levels.MedianOf(rested, (rested + bins + 1) / 2) - levels.MedianOf((rested + bins) / 2, bins);
  rise.is_flat = std::abs(drift) < rise.size() / 10 + rise.end_error && bins - arrived >= 3 &&
                 2 * (bins - arrived) > arrived - sound;
  return rise;
}

std::optional<Rise> LateRiseOf(const Levels& levels) {
  const std::span<const double> values = levels.values();
  const auto count = static_cast<uint32_t>(values.size());
  if (count < kLeastBins) return std::nullopt;
  const size_t before = levels.size() - std::max<size_t>(levels.size() / 8, 2);
  const size_t from = before - std::max<size_t>(before / 4, 2);
  Rise rise{.first = std::max(values[0], levels[0]),
            .low = levels.MedianOf(from, before),
            .end = std::min(values[count - 1], values[count - 2])};
  const auto usual =
      values.subspan(levels.FirstRowOf(from), levels.FirstRowOf(before) - levels.FirstRowOf(from));
  const double highest = std::ranges::max(usual);
  if (!(rise.end > rise.first && rise.size() > 4 * (highest - rise.low))) return std::nullopt;
  rise.began_row = count - 2;
  const double bar = std::max(highest, rise.low + std::abs(rise.low) / 4);
  while (rise.began_row > levels.FirstRowOf(before) && values[rise.began_row - 1] > bar)
    --rise.began_row;
  rise.low_row = rise.began_row - 1;
  rise.arrived_row = count - 2;
  rise.peak = std::ranges::max(values.subspan(rise.began_row));
  return rise;
}

std::optional<uint32_t> FlatlineOf(std::span<const double> values) {
  const double rest = values.back();
  auto from = static_cast<uint32_t>(values.size() - 1);
  while (from > 0 && values[from - 1] == rest) --from;
  if (rest == 0 ? from == 0 : from < 4 || values.size() - from < 3) return std::nullopt;
  // Numbers that were rounded, or that reach 0 now and then, repeat by chance.
  uint32_t longest_repeat = 1;
  uint32_t visits = 0;
  for (uint32_t row = 1, repeat = 1; row < from; ++row) {
    repeat = values[row] == values[row - 1] ? repeat + 1 : 1;
    longest_repeat = std::max(longest_repeat, repeat);
    visits += values[row] == rest && row + from / 3 >= from ? 1 : 0;
  }
  if (visits > 0 || (longest_repeat > 1 && values.size() - from < 3 * uint64_t{longest_repeat}))
    return std::nullopt;
  const auto distance_before = [&](uint32_t end) {
    std::vector<double> distances;
    for (uint32_t row = end - std::min(end, 5U); row < end; ++row)
      distances.push_back(std::abs(values[row] - rest));
    return MedianOf(std::move(distances));
  };
  const double scale = std::abs(values[0]);
  const double distance = distance_before(from);
  // A curve that falls steadily to 0 is several times as far from it a little earlier.
  const bool was_level = from < 24 || distance > scale / 6 ||
                         5 * distance > distance_before(from - std::max(from / 4, 19U));
  const bool is_far =
      distance > scale / 50 && std::abs(values[from - 1] - rest) > scale / (from < 16 ? 8 : 200);
  const bool is_clear = from >= 20 && distance > scale / 1000 && longest_repeat == 1 && rest == 0;
  return was_level && (is_far || is_clear) ? std::optional(from) : std::nullopt;
}

}  // namespace loupe
