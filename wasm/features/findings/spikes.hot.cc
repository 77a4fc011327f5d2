#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "features/findings/spikes.h"

namespace loupe {
namespace {

// The peak of fewer points says less about the noise, so it is given a wider margin.
struct BlockTuning {
  uint32_t block_rows;
  double margin;
};
constexpr BlockTuning kLongCurve{16, 4};
constexpr BlockTuning kShortCurve{5, 8};
constexpr uint32_t kLongCurveRows = 128;

constexpr size_t kLeastBlocks = 4;
constexpr size_t kNeighbours = 12;   // Blocks on each side.
constexpr double kLeastRise = 0.5;   // As a share of the level before.
constexpr double kLevelSlack = 0.2;  // A curve that rose by less was level.
constexpr size_t kHabitBlocks = 10;  // Leaps in more than one of so many are the curve's habit.
constexpr uint32_t kLeastHabit = 5;

struct Block {
  double median;
  double peak;
  uint32_t peak_row;
};

template <size_t kCapacity>
double MedianOf(std::array<double, kCapacity>& values, size_t count) {
  std::nth_element(values.begin(), values.begin() + count / 2, values.begin() + count);
  return values[count / 2];
}

std::vector<Block> BlocksOf(const Series& series, const ShownPoints& shown, uint32_t rows,
                            uint32_t block_rows) {
  std::vector<Block> blocks;
  std::array<double, kLongCurve.block_rows> values{};
  Block block{};
  size_t count = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    const double value = series.number(shown[row]);
    if (std::isfinite(value)) {
      if (count == 0 || value > block.peak) block = {0, value, row};
      values[count++] = value;
    }
    if (count == block_rows || (count > 0 && row + 1 == rows)) {
      block.median = MedianOf(values, count);
      blocks.push_back(block);
      count = 0;
    }
  }
  return blocks;
}

class Judge {
 public:
  Judge(const std::vector<Block>& blocks, double margin)
      : blocks_(blocks),
        by_ratio_(std::ranges::all_of(blocks, [](const Block& b) { return b.median > 0; })),
        margin_(by_ratio_ ? margin : 2 * margin) {}

  double Lift(double value, double level) const {
    return by_ratio_ ? std::log(value) - std::log(level) : value - level;
  }

  // Requires a block before it.
  bool IsSpike(size_t at) const {
    const double level = blocks_[at - 1].median;
    if (level == 0) return false;  // A curve that rests at zero has no scale.
    if (blocks_[at].peak - level <= kLeastRise * std::abs(level)) return false;
    if (Lift(blocks_[at].peak, level) <= margin_ * NoiseAround(at)) return false;
    const bool was_level =
        at >= 2 && level - blocks_[at - 2].median <= kLevelSlack * std::abs(level);
    return was_level || ComesBack(at, std::min(at + kNeighbours, blocks_.size()));
  }

  // Whether a block before `end` is most of the way down again.
  bool ComesBack(size_t at, size_t end) const {
    const double level = blocks_[at - 1].median;
    const double lift = Lift(blocks_[at].peak, level);
    for (size_t i = at + 1; i < end; ++i) {
      if (Lift(blocks_[i].median, level) < lift / 4) return true;
    }
    return false;
  }

 private:
  // The noise may change where the level does, so the noisier side counts.
  double NoiseAround(size_t at) const {
    return std::max(NoiseOf(at - std::min(at, kNeighbours), at),
                    NoiseOf(at + 1, std::min(at + 1 + kNeighbours, blocks_.size())));
  }

  double NoiseOf(size_t begin, size_t end) const {
    std::array<double, kNeighbours> lifts{};
    for (size_t i = begin; i < end; ++i)
      lifts[i - begin] = Lift(blocks_[i].peak, blocks_[i].median);
    return begin < end ? MedianOf(lifts, end - begin) : 0;
  }

  const std::vector<Block>& blocks_;
  bool by_ratio_;
  double margin_;
};

}  // namespace

std::optional<Spikes> FindSpikes(const Series& series, const ShownPoints& shown, uint32_t rows) {
  const BlockTuning tuning = rows >= kLongCurveRows ? kLongCurve : kShortCurve;
  const std::vector<Block> blocks = BlocksOf(series, shown, rows, tuning.block_rows);
  if (blocks.size() < kLeastBlocks) return std::nullopt;
  const Judge judge(blocks, tuning.margin);
  uint32_t count = 0;
  size_t highest = 0;
  double highest_lift = 0;
  bool follows_spike = false;
  for (size_t at = 1; at < blocks.size(); ++at) {
    const bool is_spike = judge.IsSpike(at);
    if (is_spike && !follows_spike) ++count;
    follows_spike = is_spike;
    if (!is_spike) continue;
    const double lift = judge.Lift(blocks[at].peak, blocks[at - 1].median);
    if (highest == 0 || lift > highest_lift) {
      highest = at;
      highest_lift = lift;
    }
  }
  if (count == 0 || (count >= kLeastHabit && count > blocks.size() / kHabitBlocks)) {
    return std::nullopt;
  }
  return Spikes{count, blocks[highest].peak_row, blocks[highest - 1].median,
                judge.ComesBack(highest, blocks.size())};
}

}  // namespace loupe
