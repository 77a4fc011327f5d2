#include "model/tensor/integer_range.h"

namespace loupe {

WideInteger ToWideInteger(double rounded) {
  if (rounded < 0) return static_cast<int64_t>(rounded);
  if (rounded < 0x1p64) return static_cast<uint64_t>(rounded);
  return WideInteger{UINT64_MAX} + 1;
}

std::string SpellWideInteger(WideInteger value) {
  return value < 0 ? std::to_string(static_cast<int64_t>(value))
                   : std::to_string(static_cast<uint64_t>(value));
}

void IntegerRange::AddElements(DType dtype, Bytes elements) {
  if (!IsWideInteger(dtype)) return;
  for (size_t at = 0; at + sizeof(int64_t) <= elements.size(); at += sizeof(int64_t)) {
    Add(LoadWideInteger(dtype, elements.data() + at));
  }
}

std::optional<IntegerDigits> IntegerRange::Digits() const {
  if (min_ > max_) return std::nullopt;
  return IntegerDigits{SpellWideInteger(min_), SpellWideInteger(max_)};
}

}  // namespace loupe
