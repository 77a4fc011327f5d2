#include "tensor/statistics.h"

#include <cmath>

namespace loupe {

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

TensorStatistics ComputeStatistics(const Tensor& tensor, size_t buckets) {
  const Census census = TakeCensus(tensor);
  if (census.finite() == 0) return {census, std::nan(""), std::nan("")};
  const auto count = static_cast<double>(census.finite());
  if (census.min == census.max) return {census, census.min, 0, {count}};

  // Scaling by a power of two is exact, and keeps sums of huge values and squares of tiny ones
  // in range. Summing block by block keeps the rounding error small.
  const int exponent = std::max(std::ilogb(std::max(-census.min, census.max)), -1000);
  const double scale = std::ldexp(1.0, -exponent);
  const auto sum_over_finite = [&](auto term) {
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
  };

  const double mean = sum_over_finite([](double scaled, double) { return scaled; }) / count;
  const double low = census.min * scale;
  const double buckets_per_unit = static_cast<double>(buckets) / (census.max * scale - low);
  Float64Array histogram(buckets);
  const double squares = sum_over_finite([&](double scaled, double weight) {
    const auto bucket = static_cast<size_t>((scaled - low) * buckets_per_unit);
    histogram[std::min(bucket, buckets - 1)] += weight;
    return (scaled - mean) * (scaled - mean);
  });
  return {census, mean / scale, std::sqrt(squares / count) / scale, std::move(histogram)};
}

}  // namespace loupe
