// Exact statistics over every element of a tensor. Everything here requires a real dtype.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "base/reflect.h"
#include "model/tensor/integer_range.h"
#include "model/tensor/tensor.h"

namespace loupe {

// How many elements there are of each kind. `negative`, `zero`, `positive`, `min` and `max` cover
// only the finite ones.
struct ValueCounts {
  uint64_t nan = 0;
  uint64_t pos_inf = 0;
  uint64_t neg_inf = 0;
  uint64_t negative = 0;
  uint64_t zero = 0;
  uint64_t positive = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  uint64_t finite() const { return negative + zero + positive; }
  LOUPE_FIELDS(ValueCounts, nan, pos_inf, neg_inf, negative, zero, positive, min, max)
};

ValueCounts ValueCountsOf(const Tensor& tensor);

struct TensorStatistics {
  ValueCounts counts;
  double mean = 0;
  double deviation = 0;                 // Of the population, as NumPy's std().
  Float64Array histogram;               // Counts in equal buckets from counts.min to counts.max.
  std::optional<IntegerDigits> digits;  // The exact range of 64-bit integers.
  LOUPE_FIELDS(TensorStatistics, counts, mean, deviation, histogram, digits)
};

// The mean and the deviation are NaN, and the histogram is empty, when no element is finite.
TensorStatistics ComputeStatistics(const Tensor& tensor, size_t buckets);

// ComputeStatistics() for a tensor that is read in blocks. Give every block to AddToFirst(). Then,
// if needs_second(), give every block to AddToSecond(), since the histogram's range and the mean
// are known only after the first pass. Then call Finish().
//
// Without a histogram one pass does: give every block to AddOnce(), and call FinishOnce().
class StatisticsPasses {
 public:
  explicit StatisticsPasses(size_t buckets) : histogram_(buckets) {}

  void AddToFirst(const Tensor& block);

  bool needs_second() const {
    return counts_.min < counts_.max || integers_.min() < integers_.max();
  }
  void AddToSecond(const Tensor& block);

  const ValueCounts& counts() const { return counts_; }
  TensorStatistics Finish() const;

  // As AddToFirst(), and keeps track of the deviation too.
  void AddOnce(const Tensor& block);

  // None for integers beyond 2^53, whose deviation needs the second pass.
  std::optional<TensorStatistics> FinishOnce() const;

 private:
  // Returns the counts of the block, and the sum of its finite elements.
  std::pair<ValueCounts, long double> AddCounts(const Tensor& block);

  double mean() const { return static_cast<double>(sum_ / counts_.finite()); }

  // Doubles cannot tell neighbouring integers apart beyond 2^53. The second pass then works on how
  // far each lies above the least, and SecondRange() is the range of those distances.
  bool has_rounded_integers() const;
  ValueCounts SecondRange() const;
  long double SumAboveLeast() const;

  using WrappingSum = unsigned __int128;

  ValueCounts counts_;
  IntegerRange integers_;
  WrappingSum integer_sum_ = 0;
  long double sum_ = 0;  // Its exponent has room for any number of doubles.
  double scaled_squares_ = 0;
  long double squares_ = 0;  // About the mean so far. Only AddOnce() keeps it.
  Float64Array histogram_;
};

}  // namespace loupe
