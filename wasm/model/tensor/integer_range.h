// 64-bit integers with all their digits. A double rounds them beyond 2^53.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/reflect.h"
#include "model/tensor/dtype.h"

namespace loupe {

// Holds any int64 and any uint64.
using WideInteger = __int128;

constexpr bool IsWideInteger(DType dtype) {
  return dtype == DType::kInt64 || dtype == DType::kUint64;
}

// The value of one little-endian element. Requires IsWideInteger(dtype).
inline WideInteger LoadWideInteger(DType dtype, const char* element) {
  if (dtype == DType::kInt64) return Load<int64_t>(element);
  return Load<uint64_t>(element);
}

// The value of `rounded`, which must be the double that is nearest to some 64-bit integer.
WideInteger ToWideInteger(double rounded);

std::string SpellWideInteger(WideInteger value);

// The ends of a range, in decimal.
struct IntegerDigits {
  std::string min;
  std::string max;
  LOUPE_FIELDS(IntegerDigits, min, max)
};

// The least and the greatest of the integers added. Until there is one, min() is above max().
class IntegerRange {
 public:
  void Add(WideInteger value) {
    if (value < min_) min_ = value;
    if (value > max_) max_ = value;
  }

  // Takes whole little-endian elements, and ignores them unless IsWideInteger(dtype).
  void AddElements(DType dtype, Bytes elements);

  WideInteger min() const { return min_; }
  WideInteger max() const { return max_; }

  // Empty until an integer has been added.
  std::optional<IntegerDigits> Digits() const;

 private:
  WideInteger min_ = UINT64_MAX;
  WideInteger max_ = INT64_MIN;
};

}  // namespace loupe
