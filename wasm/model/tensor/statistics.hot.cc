#include "model/tensor/statistics.h"

#include <cmath>

#include "model/tensor/statistics_passes.h"

namespace loupe {
namespace {

// Scaling by a power of two is exact, and keeps sums of huge values and squares of tiny ones in
// range.
double ScaleFor(const Census& census) {
  return std::ldexp(1.0, -std::max(std::ilogb(std::max(-census.min, census.max)), -1000));
}

using Pair = double __attribute__((vector_size(16)));
using Mask = int64_t __attribute__((vector_size(16)));  // -1 where true.

constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr Pair Both(double number) { return Pair{number, number}; }
Mask IsFinite(Pair pair) { return (pair < kInfinity) & (pair > -kInfinity); }
uint64_t Count(Mask sum) { return -(sum[0] + sum[1]); }

// An odd number is paired with NaN.
template <typename Visitor>
void VisitPairs(std::span<const double> numbers, Visitor visit) {
  for (size_t i = 0; i + 1 < numbers.size(); i += 2) {
    visit(Load<Pair>(reinterpret_cast<const char*>(&numbers[i])));
  }
  if (numbers.size() % 2 != 0) visit(Pair{numbers.back(), NAN});
}

// Summing block by block keeps the rounding error small.
template <typename Term>
double SumOverFinite(const Tensor& tensor, double scale, Term term) {
  double total = 0;
  tensor.VisitNumbers([&](std::span<const double> numbers, uint64_t repeats) {
    Pair sum{};
    VisitPairs(numbers, [&](Pair pair) { sum += IsFinite(pair) ? term(pair * scale) : Pair{}; });
    total += (sum[0] + sum[1]) * static_cast<double>(repeats);
  });
  return total;
}

void AddToHistogram(const Tensor& tensor, double scale, double low, double high,
                    Float64Array& histogram) {
  const auto buckets = static_cast<double>(histogram.size());
  const Pair last = Both(buckets - 1);
  const double buckets_per_unit = buckets / (high - low);
  // For each lane of a pair, with one more bucket for what is not finite.
  std::vector<uint64_t> counts(2 * (histogram.size() + 1));
  tensor.VisitNumbers([&](std::span<const double> numbers, uint64_t repeats) {
    VisitPairs(numbers, [&](Pair pair) {
      // Adding 2^52 rounds to a whole number, which then lies in the lowest bits.
      constexpr double kRounder = 0x1p52;
      Pair place = (pair * scale - low) * buckets_per_unit;
      place = place > 0 ? place : Pair{};  // A file may change between the passes.
      place = IsFinite(pair) ? (place < last ? place : last) : Both(buckets);
      const Pair rounded = place + kRounder;
      const Mask bucket = std::bit_cast<Mask>(rounded) + (rounded - kRounder > place);
      counts[2 * static_cast<uint32_t>(bucket[0])] += repeats;
      counts[2 * static_cast<uint32_t>(bucket[1]) + 1] += repeats;
    });
  });
  for (size_t i = 0; i < histogram.size(); ++i) {
    histogram[i] += static_cast<double>(counts[2 * i] + counts[2 * i + 1]);
  }
}

}  // namespace

Census TakeCensus(const Tensor& tensor) {
  Census census;
  tensor.VisitNumbers([&census](std::span<const double> numbers, uint64_t repeats) {
    Mask below{};
    Mask above{};
    Mask zero{};
    Mask pos_inf{};
    Mask neg_inf{};
    Pair min = Both(census.min);
    Pair max = Both(census.max);
    VisitPairs(numbers, [&](Pair pair) {
      below += pair < 0;
      above += pair > 0;
      zero += pair == 0;
      pos_inf += pair == kInfinity;
      neg_inf += pair == -kInfinity;
      const Pair finite = IsFinite(pair) ? pair : Both(NAN);
      min = finite < min ? finite : min;
      max = finite > max ? finite : max;
    });
    census.nan += (numbers.size() - Count(below + above + zero)) * repeats;
    census.pos_inf += Count(pos_inf) * repeats;
    census.neg_inf += Count(neg_inf) * repeats;
    census.negative += Count(below - neg_inf) * repeats;
    census.zero += Count(zero) * repeats;
    census.positive += Count(above - pos_inf) * repeats;
    census.min = std::fmin(min[0], min[1]);
    census.max = std::fmax(max[0], max[1]);
  });
  return census;
}

void StatisticsPasses::AddToFirst(const Tensor& block) {
  const Census more = TakeCensus(block);
  census_ = {census_.nan + more.nan,          census_.pos_inf + more.pos_inf,
             census_.neg_inf + more.neg_inf,  census_.negative + more.negative,
             census_.zero + more.zero,        census_.positive + more.positive,
             std::min(census_.min, more.min), std::max(census_.max, more.max)};
  if (more.finite() == more.zero) return;
  const double scale = ScaleFor(more);
  const long double sum = SumOverFinite(block, scale, [](Pair scaled) { return scaled; });
  sum_ += sum / scale;
}

void StatisticsPasses::AddToSecond(const Tensor& block) {
  const double scale = ScaleFor(census_);
  const auto centre = static_cast<double>(sum_ * scale / census_.finite());
  scaled_squares_ += SumOverFinite(
      block, scale, [centre](Pair scaled) { return (scaled - centre) * (scaled - centre); });
  AddToHistogram(block, scale, census_.min * scale, census_.max * scale, histogram_);
}

TensorStatistics StatisticsPasses::Finish() const {
  if (census_.finite() == 0) return {census_, std::nan(""), std::nan("")};
  const auto count = static_cast<double>(census_.finite());
  if (!needs_second()) return {census_, census_.min, 0, {count}};
  return {census_, mean(), std::sqrt(scaled_squares_ / count) / ScaleFor(census_), histogram_};
}

TensorStatistics ComputeStatistics(const Tensor& tensor, size_t buckets) {
  StatisticsPasses passes(buckets);
  passes.AddToFirst(tensor);
  if (passes.needs_second()) passes.AddToSecond(tensor);
  return passes.Finish();
}

}  // namespace loupe
