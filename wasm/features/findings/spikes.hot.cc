#include "features/findings/spikes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/sort.h"
#include "features/findings/small_medians.h"

namespace loupe {
namespace {

constexpr uint32_t kLongBlock = 8;
constexpr uint32_t kShortBlock = 4;  // For a curve of under kLongCurve points.
constexpr uint32_t kLongCurve = 128;
constexpr uint32_t kNeighbours = 12;  // Blocks to each side, whose noise is the measure.
constexpr uint32_t kLeastNeighbours = 3;
constexpr uint32_t kWidening = 4;
constexpr uint32_t kLeastMeans = 48;
constexpr double kLeastRise = 0.15;  // As a share of the level before.
constexpr double kPlainRise = 0.4;   // A lower one needs twice the margin.

struct Span {
  double low;
  double high;
};

class SpikeSearch {
 public:
  SpikeSearch(std::span<const double> values, double caution)
      : values_(values),
        block_(values.size() < kLongCurve ? kShortBlock : kLongBlock),
        caution_(caution) {
    spans_.resize((values.size() + block_ - 1) / block_);
    const size_t whole = values.size() / block_;
    for (size_t block = 0; block < whole; ++block) {
      auto low = LoadLanes<Doubles2>(&values[block * block_]);
      Doubles2 high = low;
      for (size_t row = 2; row < block_; row += 2) {
        const auto pair = LoadLanes<Doubles2>(&values[block * block_ + row]);
        low = Lower(low, pair);
        high = Higher(high, pair);
      }
      spans_[block] = {Lower(low, Doubles2{low[1], low[0]})[0],
                       Higher(high, Doubles2{high[1], high[0]})[0]};
    }
    if (whole < spans_.size()) {
      const auto [low, high] = std::ranges::minmax(values.subspan(whole * block_));
      spans_.back() = {low, high};
    }
  }

  std::vector<Spike> Run() const {
    std::vector<Spike> spikes;
    uint32_t free_row = 0;
    for (uint32_t block = 2; block < spans_.size(); ++block) {
      // This is all that most blocks cost. The calmer of two counts, since a leap may begin in one.
      const double high = spans_[block].high;
      const auto leaps_from = [high](const Span& calm) {
        return static_cast<int>(high - calm.high > calm.high - calm.low) &
               static_cast<int>(high - calm.low > kLeastRise * std::abs(calm.low));
      };
      if ((leaps_from(spans_[block - 1]) | leaps_from(spans_[block - 2])) == 0 ||
          block * block_ < free_row)
        continue;
      if (const std::optional<Spike> spike = SpikeIn(block)) {
        spikes.push_back(*spike);
        free_row = spike->end_row;
      }
    }
    return spikes;
  }

 private:
  // Of a block's worth of rows.
  double MedianFrom(uint32_t row) const {
    return block_ == kLongBlock ? MedianOfEight(&values_[row]) : MedianOfFour(&values_[row]);
  }

  std::optional<Spike> SpikeIn(uint32_t block) const {
    const auto count = static_cast<uint32_t>(values_.size());
    uint32_t row = block * block_;
    while (values_[row] != spans_[block].high) ++row;
    Spike spike{row, row, row + 1, MedianFrom((block - 1) * block_)};
    const auto is_raised = [&](uint32_t at) {
      return values_[at] - spike.before > (values_[spike.peak_row] - spike.before) / 4;
    };
    // A spike is sudden. It may climb for a few points.
    while (is_raised(spike.begin_row - 1)) {
      if (row - --spike.begin_row >= block_) return std::nullopt;
    }
    spike.before = MedianFrom(spike.begin_row - block_);
    const double rise = values_[row] - spike.before;
    if (spike.before == 0 || !(rise > kLeastRise * std::abs(spike.before))) return std::nullopt;
    if (!StandsOut(spike, /*with_sequel=*/false)) return std::nullopt;

    // It is over once it is most of the way down, by ratio too, so that 1,000 does not end at 250.
    const auto is_high = [&](uint32_t at) {
      return is_raised(at) || (spike.before > 0 && values_[at] > 3 * spike.before);
    };
    for (; spike.end_row < count; ++spike.end_row) {
      const bool is_climbing = spike.end_row < row + block_;
      if (is_climbing && values_[spike.end_row] > values_[spike.peak_row])
        spike.peak_row = spike.end_row;
      const uint32_t end = spike.end_row;
      if (!is_high(end) && (end + 1 == count || !is_high(end + 1))) break;
    }
    // A level that is somewhat higher for a long while is no spike.
    const bool is_long = (spike.end_row - spike.begin_row) * 4 > count;
    if (is_long && values_[spike.peak_row] - spike.before < 3 * std::abs(spike.before))
      return std::nullopt;
    if (!StandsOut(spike, /*with_sequel=*/true) || IsInTail(spike)) return std::nullopt;
    spike.peak_row =
        std::max_element(&values_[row], values_.data() + spike.end_row) - values_.data();
    return spike;
  }

  // Noise with a heavy tail has lesser leaps all along the curve, though seldom next to each other.
  bool IsInTail(const Spike& spike) const {
    constexpr uint32_t kFarBlocks = 96;
    constexpr uint32_t kOneIn = 32;
    const uint32_t first = spike.begin_row / block_;
    const uint32_t end = std::min<uint32_t>(first + kFarBlocks, values_.size() / block_);
    const auto relative = [&](double rise, double level) {
      return spike.before > 0 && level > spike.before ? rise * spike.before / level : rise;
    };
    const double rise = values_[spike.peak_row] - spike.before;
    uint32_t count = 0;
    uint32_t comparable = 0;
    for (uint32_t block = first - std::min(first, kFarBlocks); block < end; ++block) {
      if (block >= first && block * block_ < spike.end_row) continue;
      const double median = MedianFrom(block * block_);
      ++count;
      comparable += static_cast<uint32_t>(rise < 5 * relative(spans_[block].high - median, median));
    }
    return count >= kOneIn && comparable >= 3 + count / kOneIn;
  }

  // The measure is how far the peaks of the blocks around stand above their own medians.
  bool StandsOut(const Spike& spike, bool with_sequel) const {
    std::array<double, size_t{2} * kNeighbours> lifts{};
    std::array<double, size_t{2} * kNeighbours> ratios{};
    uint32_t count = 0;
    bool is_positive = spike.before > 0;
    const auto add = [&](uint32_t block) {
      const double median = MedianFrom(block * block_);
      is_positive &= median > 0;
      lifts[count] = spans_[block].high - median;
      ratios[count++] = spans_[block].high / median;
    };
    const uint32_t before = spike.begin_row / block_;
    for (uint32_t block = before - std::min(before, kNeighbours); block < before; ++block)
      add(block);
    const uint32_t after = (spike.end_row + block_ - 1) / block_;
    for (uint32_t block = after; with_sequel && block < after + kNeighbours; ++block) {
      if ((block + 1) * block_ <= values_.size()) add(block);
    }
    if (count < kLeastNeighbours) return !with_sequel;

    // Without the sequel this only spares the work on what cannot be a spike.
    const uint32_t rank = with_sequel ? count * 3 / 4 : count / 4;
    const auto is_above = [&](const auto& measures, double bar) {
      return std::count_if(measures.begin(), measures.begin() + count, [bar](double measure) {
               return measure < bar;
             }) > static_cast<int>(rank);
    };
    const double peak = values_[spike.peak_row];
    const double rise = peak - spike.before;
    if (!with_sequel) return is_above(lifts, rise / 3);
    const double margin =
        3.5 * (1 + 6.0 / count) * caution_ * (rise < kPlainRise * std::abs(spike.before) ? 2 : 1);
    if (!is_positive) return is_above(lifts, rise / (2 * margin));
    return is_above(lifts, rise / margin) &&
           is_above(ratios, std::pow(peak / spike.before, 1 / (0.75 * margin)));
  }

  std::span<const double> values_;
  uint32_t block_;
  double caution_;
  std::vector<Span> spans_;
};

// A curve that is too short for a measure of its noise must leap above all the rest, tenfold.
std::vector<Spike> SpikesInShortCurve(std::span<const double> values) {
  if (values.size() < 6) return {};
  const auto peak =
      static_cast<uint32_t>(std::max_element(values.begin() + 2, values.end()) - values.begin());
  for (uint32_t row = 0; row < values.size(); ++row) {
    const double factor = row + 1 == peak ? 10 : row == peak + 1 ? 1 : 2;
    if (row != peak && !(values[row] > 0 && values[peak] > factor * values[row])) return {};
  }
  uint32_t end = peak + 1;
  while (end < values.size() && values[end] > 3 * values[peak - 1]) ++end;
  return {{peak, peak, end, values[peak - 1]}};
}

// A warm restart lifts a loss for much of the cycle that follows, and not to where it began.
bool IsCycle(std::span<const double> values, const Spike& spike, uint32_t previous_row) {
  return values[spike.peak_row] < values[0] &&
         (spike.end_row - spike.begin_row) * 5 > spike.begin_row - previous_row + 5;
}

// Whether each comes after the same number of rows, or after twice as many as the last did.
bool AreRegular(const std::vector<Spike>& spikes) {
  const auto gap = [&](size_t i) {
    return static_cast<double>(spikes[i].begin_row - (i == 0 ? 0 : spikes[i - 1].begin_row));
  };
  size_t regular = 0;
  for (size_t i = 1; i < spikes.size(); ++i) {
    const auto is_near = [&](double expected) {
      return std::abs(gap(i) - expected) <= 1 + expected / 50;
    };
    if (is_near(gap(i - 1)) || is_near(2 * gap(i - 1)) || is_near(gap(i - 1) / 2)) ++regular;
  }
  return regular > 0 && 3 * regular >= 2 * (spikes.size() - 1);
}

void DropHabits(std::span<const double> values, std::vector<Spike>& spikes) {
  constexpr size_t kLeastHabit = 5;
  constexpr size_t kHabitRows = 60;  // One spike in so many rows is nothing special.
  const auto height = [&](const Spike& spike) {
    return (values[spike.peak_row] - spike.before) / std::abs(spike.before);
  };
  const auto is_low = [&](const Spike& spike) { return values[spike.peak_row] < values[0]; };
  const bool is_frequent =
      spikes.size() >= kLeastHabit && spikes.size() * kHabitRows > values.size();
  const bool is_rhythm =
      AreRegular(spikes) && (spikes.size() > 3 || std::ranges::all_of(spikes, is_low));
  if (is_frequent || is_rhythm) {
    std::vector<double> heights(spikes.size());
    std::ranges::transform(spikes, heights.begin(), height);
    std::ranges::sort(heights);
    const double usual = heights[(heights.size() - 1) * 3 / 4];
    std::erase_if(spikes, [&](const Spike& spike) { return height(spike) < 10 * usual; });
  }
  uint32_t previous_row = 0;
  double cycle_height = 0;
  for (const Spike& spike : spikes) {
    if (!IsCycle(values, spike, previous_row)) continue;
    previous_row = spike.begin_row;
    cycle_height = std::max(cycle_height, height(spike));
  }
  std::erase_if(spikes, [&](const Spike& spike) {
    return is_low(spike) && height(spike) < 3 * cycle_height;
  });
}

}  // namespace

std::vector<Spike> FindSpikes(std::span<const double> values, double caution) {
  if (values.size() <= size_t{kLeastNeighbours + 1} * kShortBlock)
    return SpikesInShortCurve(values);
  std::vector<Spike> spikes = SpikeSearch(values, caution).Run();
  std::vector<double> means;
  std::span<const double> finer = values;
  for (uint32_t width = kWidening; finer.size() / kWidening >= kLeastMeans; width *= kWidening) {
    std::vector<double> coarser(finer.size() / kWidening);
    for (size_t i = 0; i < coarser.size(); ++i) {
      coarser[i] = MedianOfFour(&finer[i * kWidening]);
    }
    finer = means = std::move(coarser);
    const auto known = std::ssize(spikes);
    for (const Spike& wide : SpikeSearch(means, caution).Run()) {
      Spike spike{(wide.begin_row - 1) * width, 0, wide.end_row * width, wide.before};
      if (wide.end_row == means.size()) spike.end_row = values.size();
      const auto next =
          std::partition_point(spikes.begin(), spikes.begin() + known,
                               [&](const Spike& s) { return s.end_row < spike.begin_row; });
      if (next != spikes.begin() + known && next->begin_row <= spike.end_row) continue;
      spike.peak_row =
          std::max_element(&values[spike.begin_row], values.data() + spike.end_row) - values.data();
      const double bar = wide.before + (means[wide.peak_row] - wide.before) / 2;
      while (spike.begin_row < spike.peak_row && values[spike.begin_row] < bar) ++spike.begin_row;
      spikes.push_back(spike);
    }
    Sort(spikes, {}, &Spike::begin_row);
  }
  DropHabits(values, spikes);
  return spikes;
}

}  // namespace loupe
