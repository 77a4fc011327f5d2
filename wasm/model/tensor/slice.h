// NumPy-style slices of a tensor. A slice holds only positions, and no elements.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/reflect.h"
#include "base/result.h"
#include "model/tensor/tensor.h"

namespace loupe {

// What a slice takes of one axis: `count` positions from `start`, `step` apart.
struct AxisPick {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
  bool is_kept = true;  // An index, unlike a range, removes its axis.
  LOUPE_FIELDS(AxisPick, start, step, count, is_kept)
};

// Part of a tensor, laid out as a grid. With two or more axes kept, the last runs across and the
// others together run down; a single one runs down.
class Slice {
 public:
  // Takes NumPy's notation, with or without brackets: indices, ranges and one "...". Fails with
  // "bad_slice", and a message for the user, if it is malformed or does not fit `shape`.
  static Result<Slice> Parse(std::string_view notation, const Shape& shape);

  const std::vector<AxisPick>& picks() const { return picks_; }
  Shape shape() const;
  uint64_t size() const { return size_; }
  uint64_t columns() const { return columns_; }
  uint64_t rows() const { return columns_ == 0 ? 0 : size_ / columns_; }

  // The index in the whole tensor of the slice's element at a row-major position.
  uint64_t IndexOf(uint64_t position) const;

  // The length of the runs of the slice's elements that are contiguous in the tensor.
  uint64_t together() const;

 private:
  std::vector<AxisPick> picks_;
  Shape whole_;
  uint64_t size_ = 1;
  uint64_t columns_ = 1;
};

}  // namespace loupe
