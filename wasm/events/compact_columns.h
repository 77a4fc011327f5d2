// Columns that spend less on the rows at their start, for as long as those are of the usual kind.
// That saves time too, since fresh memory is slow to touch.
#pragma once

#include <cstdint>

#include "base/column.h"

namespace loupe {

// Evenly spaced steps take no memory.
class StepColumn {
 public:
  [[gnu::always_inline]] void Append(int64_t step) {
    if (rest_.empty() && step == Even(even_count_)) {
      ++even_count_;
    } else {
      AppendUneven(step);
    }
  }

  int64_t operator[](uint32_t row) const {
    return row < even_count_ ? Even(row) : rest_[row - even_count_];
  }

 private:
  int64_t Even(uint32_t row) const { return static_cast<int64_t>(first_ + row * stride_); }

  void AppendUneven(int64_t step) {
    if (even_count_ >= 2) return rest_.Append(step);
    if (even_count_ == 0) first_ = step;
    stride_ = step - first_;
    ++even_count_;
  }

  uint64_t first_ = 0;  // Unsigned, so that sums may wrap round.
  uint64_t stride_ = 0;
  uint32_t even_count_ = 0;
  Column<int64_t> rest_;
};

// A number that was a float stays one.
class NumberColumn {
 public:
  [[gnu::always_inline]] void Append(double number, bool was_float) {
    if (was_float && rest_.empty()) {
      floats_.Append(static_cast<float>(number));
    } else {
      rest_.Append(number);
    }
  }

  double operator[](uint32_t row) const {
    return row < floats_.size() ? floats_[row] : rest_[row - floats_.size()];
  }

 private:
  Column<float> floats_;
  Column<double> rest_;
};

}  // namespace loupe
