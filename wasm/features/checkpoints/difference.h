// Running figures of how two tensors of one shape differ, as their elements pass by in blocks.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "base/reflect.h"
#include "model/tensor/dtype.h"

namespace loupe {

struct TypedBytes {
  DType dtype = DType::kInvalid;
  Bytes elements;
};

struct ValueDifference {
  // Takes equally many elements of two dtypes of fixed width, which may differ.
  void Add(TypedBytes before, TypedBytes after);

  // |after - before| / |before|, in Euclidean norms. It is infinite for a change from all zeros.
  double Relative() const { return change_norm == 0 ? 0 : change_norm / before_norm; }

  uint64_t changed = 0;  // A NaN equals a NaN, and -0 equals 0.
  uint64_t became_non_finite = 0;
  uint64_t became_finite = 0;

  // These cover the places where both are finite.
  double largest = 0;
  double change_norm = 0;
  double before_norm = 0;
  LOUPE_FIELDS(ValueDifference, changed, became_non_finite, became_finite, largest, change_norm,
               before_norm)
};

}  // namespace loupe
