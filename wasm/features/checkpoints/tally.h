// Statistics of a tensor that is streamed, for the health scan.
#pragma once

#include <cstdint>
#include <limits>

#include "base/bytes.h"
#include "base/reflect.h"
#include "model/tensor/dtype.h"

namespace loupe {

// The counts, range, mean and norm of a tensor, accumulated a block of elements at a time.
struct ValueTally {
  // `elements` holds whole elements of a dtype of fixed width. A complex number is counted as its
  // NaN part, or else its larger part, so for those only the counts are meaningful.
  void Add(DType dtype, Bytes elements);

  // The mean of the finite elements, of which there must be one.
  double Mean() const;

  // The Euclidean norm of the finite elements.
  double Norm() const;

  uint64_t nan = 0;
  uint64_t pos_inf = 0;
  uint64_t neg_inf = 0;

  // The rest cover the finite elements.
  uint64_t finite = 0;
  uint64_t zeros = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double sum = 0;
  double huge_sum = 0;  // The scaled-down sum of elements that could make `sum` overflow.
  double squares = 0;
  double huge_squares = 0;  // Likewise for `squares`.
  LOUPE_FIELDS(ValueTally, nan, pos_inf, neg_inf, finite, zeros, min, max, sum, huge_sum)
};

// The dtype of the two parts of a complex dtype.
constexpr DType PartOf(DType complex) {
  return complex == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}

}  // namespace loupe
