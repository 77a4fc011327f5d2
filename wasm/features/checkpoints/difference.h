// Statistics of how two tensors of one shape differ, accumulated a block of elements at a time.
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
  // Adds one block of each tensor. Both must hold equally many elements of a dtype of fixed width,
  // but the dtypes may differ.
  void Add(TypedBytes before, TypedBytes after);

  // |after - before| / |before|, in Euclidean norms. It is infinite for a change from all zeros.
  double Relative() const { return change_norm == 0 ? 0 : change_norm / before_norm; }

  uint64_t changed = 0;  // A NaN equals a NaN, and -0 equals 0.
  uint64_t became_non_finite = 0;
  uint64_t became_finite = 0;

  // These cover the positions at which both elements are finite: the greatest absolute change, and
  // the Euclidean norms of the change and of the earlier tensor.
  double largest = 0;
  double change_norm = 0;
  double before_norm = 0;
  LOUPE_FIELDS(ValueDifference, changed, became_non_finite, became_finite, largest, change_norm,
               before_norm)
};

}  // namespace loupe
