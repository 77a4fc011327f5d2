#include "tensor/statistics.h"

#include <cmath>

#include "tensor/statistics_passes.h"

namespace loupe {
namespace {

// Scaling by a power of two is exact, and keeps sums of huge values and squares of tiny ones in
// range.
double ScaleFor(const Census& census) {
  return std::ldexp(1.0, -std::max(std::ilogb(std::max(-census.min, census.max)), -1000));
}

// Summing block by block keeps the rounding error small.
template <typename Term>
double SumOverFinite(const Tensor& tensor, double scale, Term term) {
  double total = 0;
  tensor.VisitNumbers([&](std::span<const double> numbers, uint64_t repeats) {
    const auto weight = static_cast<double>(repeats);
    double sum = 0;
    for (const double number : numbers) {
      if (std::isfinite(number)) sum += term(number * scale, weight);
    }
    total += sum * weight;
  });
  return total;
}

}  // namespace

Census TakeCensus(const Tensor& tensor) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Census census;
  tensor.VisitNumbers([&census](std::span<const double> numbers, uint64_t repeats) {
    // Counting without branches keeps the speed independent of the data.
    uint32_t below = 0;
    uint32_t above = 0;
    uint32_t zero = 0;
    uint32_t pos_inf = 0;
    uint32_t neg_inf = 0;
    double min = census.min;
    double max = census.max;
    for (const double number : numbers) {
      below += static_cast<uint32_t>(number < 0);
      above += static_cast<uint32_t>(number > 0);
      zero += static_cast<uint32_t>(number == 0);
      pos_inf += static_cast<uint32_t>(number == kInfinity);
      neg_inf += static_cast<uint32_t>(number == -kInfinity);
      if (number < min && number != -kInfinity) min = number;
      if (number > max && number != kInfinity) max = number;
    }
    census.nan += (numbers.size() - below - above - zero) * repeats;
    census.pos_inf += pos_inf * repeats;
    census.neg_inf += neg_inf * repeats;
    census.negative += (below - neg_inf) * repeats;
    census.zero += zero * repeats;
    census.positive += (above - pos_inf) * repeats;
    census.min = min;
    census.max = max;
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
  const long double sum = SumOverFinite(block, scale, [](double scaled, double) { return scaled; });
  sum_ += sum / scale;
}

void StatisticsPasses::AddToSecond(const Tensor& block) {
  const double scale = ScaleFor(census_);
  const double centre = static_cast<double>(sum_ * scale / census_.finite());
  const double low = census_.min * scale;
  const auto last = static_cast<double>(histogram_.size() - 1);
  const double buckets_per_unit = (last + 1) / (census_.max * scale - low);
  scaled_squares_ += SumOverFinite(block, scale, [&](double scaled, double weight) {
    // A file may change between the passes.
    histogram_[static_cast<size_t>(std::clamp((scaled - low) * buckets_per_unit, 0.0, last))] +=
        weight;
    return (scaled - centre) * (scaled - centre);
  });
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
