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
  bool needs_second() const { return census_.min < census_.max; }
  void AddToSecond(const Tensor& block);

  const Census& census() const { return census_; }
  TensorStatistics Finish() const;

 private:
  double mean() const { return static_cast<double>(sum_ / census_.finite()); }

  Census census_;
  long double sum_ = 0;  // Its exponent has room for any number of doubles.
  double scaled_squares_ = 0;
  Float64Array histogram_;
};

}  // namespace loupe
