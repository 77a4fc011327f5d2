#pragma once

#include <cstddef>

#include "model/tensor/statistics.h"

namespace loupe {

// Works out a tensor's statistics from blocks of its elements, each of which it must see twice:
// the histogram's range and the mean are known only after the first pass.
class StatisticsPasses {
 public:
  explicit StatisticsPasses(size_t buckets) : histogram_(buckets) {}

  void AddToFirst(const Tensor& block);

  // After the first pass.
  bool needs_second() const {
    return census_.min < census_.max || integers_.min() < integers_.max();
  }
  void AddToSecond(const Tensor& block);

  const Census& census() const { return census_; }
  TensorStatistics Finish() const;

 private:
  double mean() const { return static_cast<double>(sum_ / census_.finite()); }

  // Doubles cannot tell neighbouring integers apart beyond 2^53. The second pass then works on how
  // far each lies above the least, and SecondRange() is the range of those distances.
  bool has_rounded_integers() const;
  Census SecondRange() const;
  long double SumAboveLeast() const;

  using WrappingSum = unsigned __int128;

  Census census_;
  IntegerRange integers_;
  WrappingSum integer_sum_ = 0;
  long double sum_ = 0;  // Its exponent has room for any number of doubles.
  double scaled_squares_ = 0;
  Float64Array histogram_;
};

}  // namespace loupe
