#include <algorithm>
#include <array>
#include <cmath>

#include "base/envelope.h"
#include "features/scalars/min_max_index.h"

namespace loupe {
namespace {

constexpr uint32_t kBlockRows = 32;
constexpr Interval kUnknown{NAN, NAN};

using Pair = double __attribute__((vector_size(16)));
using Bits = int64_t __attribute__((vector_size(16)));

Pair Lesser(Pair a, Pair b) { return b < a ? b : a; }
Pair Greater(Pair a, Pair b) { return a < b ? b : a; }
Pair Swapped(Pair pair) { return Pair{pair[1], pair[0]}; }

// WebAssembly is optimised between calls, so one long loop would stay slow to its end.
[[gnu::noinline]] void AppendBlocks(std::span<const double> numbers,
                                    std::vector<Interval>& blocks) {
  for (; numbers.size() >= kBlockRows; numbers = numbers.subspan(kBlockRows)) {
    const auto pair = [&](size_t i) {
      return Load<Pair>(reinterpret_cast<const char*>(&numbers[i]));
    };
    Pair least = pair(0);
    Pair greatest = least;
    Bits odd{};  // A finite number times 0 has no bit but its sign.
    for (size_t i = 0; i < kBlockRows; i += 8) {
      const std::array next = {pair(i), pair(i + 2), pair(i + 4), pair(i + 6)};
      least = Lesser(least, Lesser(Lesser(next[0], next[1]), Lesser(next[2], next[3])));
      greatest = Greater(greatest, Greater(Greater(next[0], next[1]), Greater(next[2], next[3])));
      // A sum that overflows only makes the block be looked into.
      odd |= std::bit_cast<Bits>(((next[0] + next[1]) + (next[2] + next[3])) * 0);
    }
    const Interval extremes{Lesser(least, Swapped(least))[0],
                            Greater(greatest, Swapped(greatest))[0]};
    blocks.push_back(((odd[0] | odd[1]) & INT64_MAX) != 0 ? kUnknown : extremes);
  }
}

// Looks into a block only if it is the first with the pixel's least or greatest number.
template <typename NumberOf, typename BlockOf>
void AppendEnvelope(uint32_t begin, uint32_t end, NumberOf number_of, BlockOf block_of,
                    std::vector<uint32_t>& rows) {
  Envelope envelope;
  uint32_t row = begin;
  const auto add_until = [&](uint32_t stop) {
    for (; row < stop; ++row) envelope.Add(row, number_of(row));
  };
  const uint32_t first_block = begin / kBlockRows + 1;
  const uint32_t end_block = end / kBlockRows;
  double least = INFINITY;
  double greatest = -INFINITY;
  for (uint32_t block = first_block; block < end_block; ++block) {
    least = std::min(least, block_of(block).from);
    greatest = std::max(greatest, block_of(block).to);
  }
  for (uint32_t block = first_block; block < end_block; ++block) {
    const auto [low, high] = block_of(block);
    const bool is_plain = (low > least || low >= envelope.least()) &&
                          (high < greatest || high <= envelope.greatest());
    const uint32_t start = block * kBlockRows;
    if (!is_plain) {
      add_until(start + kBlockRows);
      continue;
    }
    // Its ends may be the first or the last number that is finite.
    if (block == first_block || std::isnan(block_of(block - 1).from)) add_until(start + 1);
    row = start + kBlockRows;
    const bool is_followed = block + 1 < end_block && !std::isnan(block_of(block + 1).from);
    if (!is_followed) envelope.Add(row - 1, number_of(row - 1));
  }
  add_until(end);
  envelope.AppendRows(rows);
}

}  // namespace

MinMaxIndex::MinMaxIndex(const Track& track) : track_(track) {
  values_.reserve(track.size() / kBlockRows);
  smoothed_.reserve(track.is_smoothed() ? track.size() / kBlockRows : 0);
  static_assert(Track::kChunkRows % kBlockRows == 0);
  for (uint32_t chunk = 0; chunk * Track::kChunkRows < track.size(); ++chunk) {
    AppendBlocks(track.ValueChunk(chunk), values_);
    if (track.is_smoothed()) AppendBlocks(track.SmoothedChunk(chunk), smoothed_);
  }
}

std::vector<uint32_t> MinMaxIndex::RowsFor(const std::vector<uint32_t>& edges, bool is_log) const {
  const auto value = [this](uint32_t row) { return track_.value(row); };
  const auto smoothed = [this](uint32_t row) { return track_.smoothed(row); };
  const auto positive = [&](uint32_t row) { return value(row) > 0 ? value(row) : NAN; };
  const auto of_values = [this](uint32_t block) { return values_[block]; };
  const auto of_smoothed = [this](uint32_t block) { return smoothed_[block]; };
  const auto of_positive = [&](uint32_t block) {
    return values_[block].from > 0 ? values_[block] : kUnknown;
  };
  std::vector<uint32_t> rows;
  for (size_t i = 1; i < edges.size(); ++i) {
    const size_t first = rows.size();
    const auto [begin, end] = std::pair(edges[i - 1], edges[i]);
    if (end - begin <= 2) {
      for (uint32_t row = begin; row < end; ++row) rows.push_back(row);
      continue;
    }
    AppendEnvelope(begin, end, value, of_values, rows);
    if (track_.is_smoothed()) AppendEnvelope(begin, end, smoothed, of_smoothed, rows);
    if (is_log) AppendEnvelope(begin, end, positive, of_positive, rows);
    SortRows(rows, first);
  }
  return rows;
}

}  // namespace loupe
