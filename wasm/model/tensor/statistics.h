// Exact figures over every element of a tensor of real numbers.
#pragma once

#include <cstdint>
#include <limits>

#include "base/reflect.h"
#include "model/tensor/integer_range.h"
#include "model/tensor/tensor.h"

namespace loupe {

// The last three counts, and the range, cover the finite elements.
struct Census {
  uint64_t nan = 0;
  uint64_t pos_inf = 0;
  uint64_t neg_inf = 0;
  uint64_t negative = 0;
  uint64_t zero = 0;
  uint64_t positive = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  uint64_t finite() const { return negative + zero + positive; }
  LOUPE_FIELDS(Census, nan, pos_inf, neg_inf, negative, zero, positive, min, max)
};

Census TakeCensus(const Tensor& tensor);

struct TensorStatistics {
  Census census;
  double mean = 0;
  double deviation = 0;                 // Of the population, as NumPy's std().
  Float64Array histogram;               // Counts in equal buckets from census.min to census.max.
  std::optional<IntegerDigits> digits;  // The exact range of 64-bit integers.
  LOUPE_FIELDS(TensorStatistics, census, mean, deviation, histogram, digits)
};

// The mean and the deviation are NaN, and the histogram is empty, when no element is finite.
TensorStatistics ComputeStatistics(const Tensor& tensor, size_t buckets);

}  // namespace loupe
