#include "model/tensor/statistics.h"

#include <cmath>

namespace loupe {
namespace {

// Scaling by a power of two is exact, and keeps sums of huge values and squares of tiny ones in
// range.
double ScaleFor(const ValueCounts& counts) {
  return std::ldexp(1.0, -std::max(std::ilogb(std::max(-counts.min, counts.max)), -1000));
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

// 64-bit integers less `origin`, which is subtracted before they are rounded to doubles.
Tensor Above(WideInteger origin, const Tensor& integers) {
  std::string differences;
  for (uint64_t i = 0; i < std::max<uint64_t>(integers.stored_size(), 1); ++i) {
    const WideInteger value = LoadWideInteger(integers.dtype(), integers.Element(i).data());
    AppendRaw(differences, static_cast<double>(static_cast<uint64_t>(value - origin)));
  }
  return *Tensor::OfFixedWidth(DType::kFloat64, integers.shape(),
                               SharedBytes::Own(std::move(differences)));
}

}  // namespace

ValueCounts ValueCountsOf(const Tensor& tensor) {
  ValueCounts counts;
  tensor.VisitNumbers([&counts](std::span<const double> numbers, uint64_t repeats) {
    Mask below{};
    Mask above{};
    Mask zero{};
    Mask pos_inf{};
    Mask neg_inf{};
    Pair min = Both(counts.min);
    Pair max = Both(counts.max);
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
    counts.nan += (numbers.size() - Count(below + above + zero)) * repeats;
    counts.pos_inf += Count(pos_inf) * repeats;
    counts.neg_inf += Count(neg_inf) * repeats;
    counts.negative += Count(below - neg_inf) * repeats;
    counts.zero += Count(zero) * repeats;
    counts.positive += Count(above - pos_inf) * repeats;
    counts.min = std::fmin(min[0], min[1]);
    counts.max = std::fmax(max[0], max[1]);
  });
  return counts;
}

std::pair<ValueCounts, long double> StatisticsPasses::AddCounts(const Tensor& block) {
  const ValueCounts more = ValueCountsOf(block);
  counts_ = {counts_.nan + more.nan,          counts_.pos_inf + more.pos_inf,
             counts_.neg_inf + more.neg_inf,  counts_.negative + more.negative,
             counts_.zero + more.zero,        counts_.positive + more.positive,
             std::min(counts_.min, more.min), std::max(counts_.max, more.max)};
  if (IsWideInteger(block.dtype()) && block.size() > 0) {
    const uint64_t stored = std::max<uint64_t>(block.stored_size(), 1);
    for (uint64_t i = 0; i < stored; ++i) {
      const WideInteger value = LoadWideInteger(block.dtype(), block.Element(i).data());
      const uint64_t repeats = i + 1 < stored ? 1 : block.size() - i;
      integers_.Add(value);
      integer_sum_ += static_cast<WrappingSum>(value) * repeats;
    }
  }
  if (more.finite() == more.zero) return {more, 0};
  const double scale = ScaleFor(more);
  const long double sum = SumOverFinite(block, scale, [](Pair scaled) { return scaled; });
  sum_ += sum / scale;
  return {more, sum / scale};
}

void StatisticsPasses::AddToFirst(const Tensor& block) { AddCounts(block); }

// The squares about the block's own mean, and then Chan's term for the distance between the means.
void StatisticsPasses::AddOnce(const Tensor& block) {
  const long double earlier = counts_.finite();
  const long double earlier_sum = sum_;
  const auto [more, sum] = AddCounts(block);
  const long double count = more.finite();
  if (count == 0) return;
  if (more.min < more.max) {
    const double scale = ScaleFor(more);
    const auto centre = static_cast<double>(sum * scale / count);
    const long double squares = SumOverFinite(
        block, scale, [centre](Pair scaled) { return (scaled - centre) * (scaled - centre); });
    squares_ += squares / scale / scale;
  }
  if (earlier == 0) return;
  const long double distance = sum / count - earlier_sum / earlier;
  squares_ += distance * distance * earlier * count / (earlier + count);
}

std::optional<TensorStatistics> StatisticsPasses::FinishOnce() const {
  if (!needs_second()) return Finish();
  if (has_rounded_integers()) return std::nullopt;
  const double scale = ScaleFor(counts_);
  const auto variance = static_cast<double>(squares_ * scale * scale / counts_.finite());
  return TensorStatistics{counts_, mean(), std::sqrt(variance) / scale, {}, integers_.Digits()};
}

bool StatisticsPasses::has_rounded_integers() const {
  return integers_.min() <= integers_.max() && std::max(-counts_.min, counts_.max) >= 0x1p53;
}

ValueCounts StatisticsPasses::SecondRange() const {
  if (!has_rounded_integers()) return counts_;
  const auto span = static_cast<uint64_t>(integers_.max() - integers_.min());
  return {.min = 0, .max = static_cast<double>(span)};
}

long double StatisticsPasses::SumAboveLeast() const {
  const WrappingSum sum =
      integer_sum_ - static_cast<WrappingSum>(integers_.min()) * counts_.finite();
  // In halves, since a 32-bit target has no routine to convert all 128 bits.
  return static_cast<uint64_t>(sum >> 64) * 0x1p64L + static_cast<uint64_t>(sum);
}

void StatisticsPasses::AddToSecond(const Tensor& block) {
  const ValueCounts range = SecondRange();
  const double scale = ScaleFor(range);
  const bool is_shifted = has_rounded_integers();
  const long double sum = is_shifted ? SumAboveLeast() : sum_;
  const auto centre = static_cast<double>(sum * scale / counts_.finite());
  const Tensor numbers = is_shifted ? Above(integers_.min(), block) : block;
  scaled_squares_ += SumOverFinite(
      numbers, scale, [centre](Pair scaled) { return (scaled - centre) * (scaled - centre); });
  AddToHistogram(numbers, scale, range.min * scale, range.max * scale, histogram_);
}

TensorStatistics StatisticsPasses::Finish() const {
  if (counts_.finite() == 0) return {counts_, std::nan(""), std::nan("")};
  const auto count = static_cast<double>(counts_.finite());
  if (!needs_second()) return {counts_, counts_.min, 0, {count}, integers_.Digits()};
  const double deviation = std::sqrt(scaled_squares_ / count) / ScaleFor(SecondRange());
  return {counts_, mean(), deviation, histogram_, integers_.Digits()};
}

TensorStatistics ComputeStatistics(const Tensor& tensor, size_t buckets) {
  StatisticsPasses passes(buckets);
  passes.AddToFirst(tensor);
  if (passes.needs_second()) passes.AddToSecond(tensor);
  return passes.Finish();
}

}  // namespace loupe
