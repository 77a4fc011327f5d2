// Converts elements to float32.
#pragma once

#include <span>

#include "model/tensor/dtype.h"

namespace loupe {

// Whether ToFloats() is exact for `dtype`, and has a fast path for it.
constexpr bool IsShortFloat(DType dtype) {
  return dtype == DType::kFloat32 || dtype == DType::kFloat16 || dtype == DType::kBfloat16;
}

// Converts `out.size()` elements of a real dtype. A float64 beyond float32 becomes infinite.
void ToFloats(DType dtype, const char* elements, std::span<float> out);

}  // namespace loupe
